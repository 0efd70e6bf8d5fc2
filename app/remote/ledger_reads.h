#pragma once

#include "core/ledger/ledger.h"

namespace stillgreen {

/// Answers one request of a remote ledger (remote_ledger.h) for a viewer. The answer is binary, and already
/// compressed. It reads only through `ledger`, never writes, and leaves out what viewers may not see
/// (viewing.h). It fails with `limit` past 25 s, 1 GiB of events or 256 MiB of answer.
///
/// If `ledger` is narrowed, `view` is any text that changes when the narrowing does. Readers then start over.
[[nodiscard]] Result<std::string> answerLedgerRead(const Ledger& ledger, std::string_view body,
                                                   std::string_view view = {});

} // namespace stillgreen
