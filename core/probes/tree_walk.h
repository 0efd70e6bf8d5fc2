#pragma once

#include "core/probes/probe.h"

namespace stillgreen::probes {

/// Says whether a file or a folder, by its path, is to be left out.
using Exclusion = std::function<bool(const std::string& path, bool isFolder)>;

/// Reads the file or folder that a request names. A plain file gives its bytes; a folder gives a
/// sorted list of what it holds, with kinds, execute bits and hashes. A link counts with its text and
/// its target. A pipe or a device is never opened.
///
/// If an `exclusion` is given, only files and links are listed, so an empty folder does not count, as in Git.
[[nodiscard]] ProbeResult walkTree(const Request& request, const Exclusion& exclusion = {});

} // namespace stillgreen::probes
