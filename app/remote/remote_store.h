#pragma once

#include "app/remote/link.h"

namespace stillgreen::remote {

/// Runs `work` on a Store whose calls are requests over `link`. It throws a Refusal unless all that `work`
/// read comes from one state of the ledger.
///
/// The first answer pins the last sequence, and the server leaves later events out of the following ones. It
/// refuses if the pinned event was replaced, as by a restore. A prune removes events and need not add one, so
/// work that searched for events more than once ends with a request that checks that all are still there.
void readThrough(Link& link, Deadline deadline, const std::function<void(Store&)>& work);

/// The problem of a write through a remote ledger.
[[nodiscard]] Problem readOnlyProblem();

} // namespace stillgreen::remote
