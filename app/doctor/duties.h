#pragma once

#include "app/present/page.h"
#include "app/present/status.h"
#include "app/service/service.h"

namespace stillgreen {

/// Whether a ledger's sources are being polled and its notifications sent, and where. Each is a few words.
struct Duties {
    Piece polling;
    Piece sending;
};

/// `present` is the ledger's current status. `here` is the activity of this process's service for that
/// ledger, if it has one.
[[nodiscard]] Duties dutiesOf(const Ledger& ledger, const Status& present,
                              std::optional<service::Service::Activity> here);

} // namespace stillgreen
