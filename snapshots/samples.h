#pragma once

#include "core/base/files.h"

#include <span>

namespace stillgreen {

/// One of the files in snapshots/samples, compiled into the program.
struct Sample {
    std::string_view file;
    std::string_view text;

    /// The file's name without its extension.
    std::string_view name() const { return file.substr(0, file.find('.')); }
    Input input() const { return {std::string(file), std::string(text)}; }
};

inline constexpr std::string_view defaultSample = "stale-dashboard";

[[nodiscard]] std::span<const Sample> samples();
[[nodiscard]] Result<Sample> sampleNamed(std::string_view name);

} // namespace stillgreen
