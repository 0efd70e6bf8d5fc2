#pragma once

#include "core/ledger/decoder.h"

/// What a viewer may see of a ledger. A ledger holds no secret, but it holds hashes of some, against which
/// guesses could be checked. No verdict depends on any of them, so they stay on the server.
namespace stillgreen::remote {

/// Whether viewers see events of this kind at all.
[[nodiscard]] bool isShown(EventKind kind);

/// Turns stored lines into the lines that viewers see. It is for one thread.
class ViewerFilter {
public:
    /// The event without its hashes of secrets, or empty if it is not shown. A damaged event becomes `{}`,
    /// which no reader accepts. The result lasts as long as `line`, and until the next call.
    std::optional<std::string_view> shown(std::string_view line);

    /// A checksum that tells `line` from other events, and depends on no secret.
    std::uint64_t checksum(std::string_view line, std::uint64_t seed = 0);

private:
    StoredEventDecoder decoder_;
    std::string rewritten_;
};

/// The leases, with a fixed name in place of each living holder's machine and process.
[[nodiscard]] LeaseTable shownLeases(LeaseTable leases);

} // namespace stillgreen::remote
