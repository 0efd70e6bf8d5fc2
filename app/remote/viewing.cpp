#include "app/remote/viewing.h"

#include "core/base/checksum.h"
#include "core/decisions/entries.h"
#include "core/ledger/leases.h"

namespace stillgreen::remote {
namespace {

constexpr std::string_view withheld = "withheld";

/// Whether the line is certain to need no change. Most of a large answer is such lines, which saves decoding
/// them.
bool isPlain(std::string_view line) {
    return line.starts_with(R"({"type":"lane",)") ||
           (line.starts_with(R"({"type":"run",)") && !contains(line, R"("configuration")"));
}

/// Returns whether the event had any.
bool removeHashesOfSecrets(Event& event) {
    // A poll has a hash of its source's entry in the configuration, which may hold a password.
    if (auto* run = std::get_if<Run>(&event))
        return !std::exchange(run->configuration, {}).empty();
    // A Healthchecks alias has a hash of the UUID that reports the lane's runs.
    if (auto* alias = std::get_if<Alias>(&event);
        alias != nullptr && alias->identity.system == healthchecksSystem) {
        alias->identity.number = withheld;
        return true;
    }
    // An approval's binding is derived from its command before secrets were redacted.
    if (auto* entry = std::get_if<EntryPointer>(&event);
        entry != nullptr && (*entry)->as<Approval>() != nullptr) {
        Approval approval = *(*entry)->as<Approval>();
        approval.binding = approval.id;
        *entry = entryOf(std::move(approval), (*entry)->at);
        return true;
    }
    return false;
}

} // namespace

bool isShown(EventKind kind) {
    // There is no default, so that a new kind does not compile until it is decided who may see it.
    switch (kind) {
    case EventKind::Uuid:
    case EventKind::Link:
    case EventKind::Revoke: return false;
    case EventKind::Pause:
    case EventKind::Resume:
    case EventKind::Retire:
    case EventKind::Seen:
    case EventKind::Lane:
    case EventKind::Run:
    case EventKind::Dashboard:
    case EventKind::Horizon:
    case EventKind::Record:
    case EventKind::Alias:
    case EventKind::Log:
    case EventKind::Fact:
    case EventKind::Decision:
    case EventKind::Observation:
    case EventKind::Sighting:
    case EventKind::Commit:
    case EventKind::Approval:
    case EventKind::Audit:
    case EventKind::Set:
    case EventKind::Outage:
    case EventKind::Gone:
    case EventKind::Rename:
    case EventKind::Listing:
    case EventKind::Ack:
    case EventKind::Note:
    case EventKind::Message:
    case EventKind::Delivery:
    case EventKind::Undo:
    case EventKind::Doubt:
    case EventKind::Due:
    case EventKind::Incomplete:
    case EventKind::Holidays:
    case EventKind::Lost: return true;
    }
    return false;
}

std::optional<std::string_view> ViewerFilter::shown(std::string_view line) {
    if (isPlain(line))
        return line;
    Result<Event> event = catching([&] { return decoder_.decode(0, line); });
    if (!event)
        return "{}";
    if (!isShown(kindOf(*event)))
        return std::nullopt;
    if (!removeHashesOfSecrets(*event))
        return line;
    rewritten_ = eventLine(*event);
    return rewritten_;
}

std::uint64_t ViewerFilter::checksum(std::string_view line, std::uint64_t seed) {
    if (const std::optional<std::string_view> visible = shown(line))
        return checksumOf(*visible, seed);
    return checksumOf(formatInstant(instantOf(decoder_.decode(0, line))), seed);
}

LeaseTable shownLeases(LeaseTable leases) {
    // The name of a standby's lease includes its holder.
    std::erase_if(leases.rows, [](const LeaseRow& lease) { return lease.name.starts_with(standbyPrefix); });
    for (LeaseRow& lease : leases.rows)
        lease.holder = isLive(lease, lease.renewedAt) ? withheld : "";
    return leases;
}

} // namespace stillgreen::remote
