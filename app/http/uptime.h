#pragma once

#include "core/base/descriptor.h"
#include "core/ledger/ledger.h"

namespace stillgreen::web {

/// Records the spans in which no server took pings, so that jobs are not blamed for them.
///
/// A running server keeps touching a file in the user's state folder, which the servers of one ledger
/// on one machine share. The next to start reads the time on it, so nothing depends on a clean stop.
class Uptime {
public:
    /// For a server that is about to answer. Stores the outage since the last one, or spools it.
    [[nodiscard]] static Result<Uptime> begin(const Ledger& ledger, Instant now);

    /// To be called every second.
    void noteAlive() const;

private:
    Descriptor file_;
};

} // namespace stillgreen::web
