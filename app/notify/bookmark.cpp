#include "app/notify/bookmark.h"

#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/ledger/decoder.h"

#include <fmt/format.h>

namespace stillgreen::notify {
namespace {

std::string bookmarksFolder() {
    return stateFolder() + "/bookmarks";
}

/// Serialises the alerts as event lines, whose times are placeholders. Jobs' output is left out.
std::string alertsAsText(const OpenAlerts& alerts) {
    std::string text;
    for (const std::string& lane : alerts.lanes)
        text += eventLine(Mark{EventKind::Lost, lane, Instant(), Instant()}) + '\n';
    for (const auto& [channel, notices] : alerts.notices) {
        Message message{.id = "open", .channel = channel, .notices = notices};
        for (Notice& notice : message.notices)
            notice.text = notice.headline;
        text += eventLine(message) + '\n';
    }
    return text;
}

OpenAlerts alertsFromText(std::string_view text) {
    OpenAlerts alerts;
    StoredEventDecoder decoder;
    for (const std::string_view line : split(text, "\n")) {
        // A damaged line is skipped, so that the other lines still count.
        const Result<Event> event = catching([&] { return decoder.decode(0, line); });
        if (const auto* message = event ? std::get_if<Message>(&*event) : nullptr)
            alerts.notices[message->channel] = message->notices;
        else if (event)
            alerts.lanes.emplace(laneOf(*event));
    }
    return alerts;
}

Result<void> saveBookmarkFile(const std::string& path, std::string_view text) {
    if (!makePrivateFolder(bookmarksFolder()))
        return fail(systemProblem("create", bookmarksFolder()));
    return replaceFile(path, text, Readers::OwnerOnly);
}

} // namespace

Bookmark::Bookmark(Ledger ledger)
    : ledger_(std::move(ledger)), path_(bookmarksFolder() + '/' + sha256(ledger_.identity()).substr(0, 32)),
      trail_(Trail::from(readBytes(path_ + ".trail").value_or(""))),
      alertsText_(readBytes(path_ + ".alerts").value_or("")) {
    alerts_ = alertsFromText(alertsText_);
}

Bookmark::~Bookmark() {
    std::ignore = saveTrail();
}

Result<std::optional<Outage>> Bookmark::recordAnyLoss(Instant now) {
    std::optional<Outage> lost;
    const Result<void> read = ledger_.transact(
        Store::Access::Read, [&](Store& store) { lost = trail_.lostIn(store, now); },
        std::chrono::seconds(5));
    if (!read)
        return fail(read.error());
    if (!lost)
        return lost;
    // The clock may have been set back since the ledger was last seen.
    const Instant seenAt = std::min(trail_.lastSeenAt(), now);
    TRY(ledger_.append(TRY(alerts_.eventsFor(ledger_, *lost, seenAt)), std::max(now, lost->until)));
    trail_ = {};
    trail_.extend(TRY(ledger_.eventsAfter({})).position, now);
    trailIsUnsaved_ = true;
    std::ignore = saveTrail();
    return lost;
}

Result<void> Bookmark::saveTrail() {
    if (trailIsUnsaved_)
        TRY(saveBookmarkFile(path_ + ".trail", trail_.text()));
    trailIsUnsaved_ = false;
    nextSave_ = Deadline(std::chrono::seconds(1));
    return {};
}

Result<void> Bookmark::advance(const FeedPosition& position, std::optional<OpenAlerts> alerts, Instant now) {
    trailIsUnsaved_ = trail_.extend(position, now) || trailIsUnsaved_;
    if (alerts) {
        alerts_ = std::move(*alerts);
        const std::string before = std::exchange(alertsText_, alertsAsText(alerts_));
        alertsAreUnsaved_ = alertsAreUnsaved_ || before != alertsText_;
    }
    // The trail is saved first, so that it is never older than the event that opened a saved alert.
    if (trailIsUnsaved_ && (alertsAreUnsaved_ || nextSave_.passed()))
        TRY(saveTrail());
    if (alertsAreUnsaved_)
        TRY(saveBookmarkFile(path_ + ".alerts", alertsText_));
    alertsAreUnsaved_ = false;
    return {};
}

std::string lossInWords(const Outage& lost) {
    return fmt::format(
        "the ledger has gone back to an earlier copy, and has lost what was stored from {} to {}. "
        "Lanes that were in trouble are unobserved until their next run",
        formatInstant(lost.at), formatInstant(lost.until));
}

} // namespace stillgreen::notify
