#pragma once

#include "app/operation/operation.h"
#include "app/runner/wrapped_run.h"

/// The runner feature: it wraps a job, and delivers the job's reports to a ledger or a server.
namespace stillgreen {

/// Runs a job, whatever else is wrong with the request. A parser adds what it could not read to the job's
/// `mistakes`.
struct RunJob {
    Job job;
    DestinationFlags destination;
    bool usesShell = false;
};

[[nodiscard]] Operations runnerOperations();

} // namespace stillgreen
