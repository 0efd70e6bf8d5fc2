#pragma once

#include "app/operation/request.h"

/// Reads the command line of `stillgreen run`. It refuses nothing, because a mistake in the wrapper's
/// arguments must not stop the job.
namespace stillgreen::cli {

/// Whether the command is `run`, with a job after `--`.
[[nodiscard]] bool isWrappedJob(const std::vector<std::string>& arguments);

/// For arguments of which `isWrappedJob` holds. A flag that lacks its value is given an empty one, and what
/// cannot be understood is listed among the job's `mistakes`.
[[nodiscard]] Request parseWrappedJob(const std::vector<std::string>& arguments);

} // namespace stillgreen::cli
