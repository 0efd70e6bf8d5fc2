#pragma once

#include "core/ledger/ledger.h"

/// A ledger that is read through a `stillgreen serve`. This header is the client's half, and ledger_reads.h
/// is the server's. Both have to be of the same version.
///
/// `read`, `eventsAfter` and `readChanges` are one request each, which the server answers from one state of
/// its ledger and its spool. Any other read is one request for each call on the Store, and is pinned to the
/// state that its first request found (remote_store.h).
namespace stillgreen {

inline constexpr std::string_view ledgerReadPath = "/v1/ledger";

/// Posts `body` to the server, and returns the body of its answer, which is binary and may be as large as
/// `limits::answerBytes`. It must fail by the deadline. Several threads may call it at once.
using Post = std::function<Result<std::string>(std::string_view path, std::string body, Deadline deadline)>;

/// Has the server store events, within a time limit.
using Append = std::function<Result<Appended>(const std::vector<Event>& events, Duration timeout)>;

/// A handle to the ledger of the server at `url`. Nothing is asked yet. `token` is the one that
/// `post` sends: its hash goes into `Ledger::identity`, so that no two tokens share a cached search index.
/// Its only write is `Ledger::append`, and only if `append` is given.
///
/// Reads fail if this machine's clock is over a minute from the server's, since verdicts would be wrong.
[[nodiscard]] Ledger remoteLedger(std::string url, std::string_view token, Post post, Append append = {});

} // namespace stillgreen
