#include "app/lanes/undoing.h"

namespace stillgreen {
namespace {

/// A resumption also cancels the planned pauses, so each that was known is made again just after it.
void restorePauses(const Lane& lane, Instant now, std::vector<Event>& events) {
    events.emplace_back(Mark{EventKind::Resume, lane.id(), now - tick});
    for (const Span& pause : lane.pausesKnownAt(now))
        if (pause.to > now)
            events.emplace_back(Mark{.kind = EventKind::Pause,
                                     .lane = lane.id(),
                                     .at = now,
                                     .until = pause.to,
                                     .from = pause.from > now ? std::optional(pause.from) : std::nullopt});
}

Declaration revivalOf(const Lane& lane, Instant now) {
    Declaration declaration = lane.declarations().empty() ? Declaration() : lane.declarations().back();
    declaration.lane = lane.id();
    declaration.at = now;
    declaration.dated = true;
    return declaration;
}

Overlay earlierTagsOf(const Lane& lane, Instant now) {
    SettingsPatch patch;
    if (const SettingsPatch overlaid = lane.overlayAt(now); overlaid.given.contains("tags")) {
        patch.values.tags = overlaid.values.tags;
        patch.given = {"tags"};
    } else {
        patch.withdrawn = {"tags"};
    }
    return {lane.id(), now, std::make_shared<const SettingsPatch>(std::move(patch))};
}

} // namespace

Result<void> undo(const Ledger& ledger, Undoable what, std::span<const LanePointer> before, Instant now) {
    std::vector<Event> events;
    for (const LanePointer& lane : before) {
        switch (what) {
        case Undoable::Pauses: restorePauses(*lane, now, events); break;
        case Undoable::Retirement: events.emplace_back(revivalOf(*lane, now)); break;
        case Undoable::Tags: events.emplace_back(earlierTagsOf(*lane, now)); break;
        }
    }
    TRY(ledger.append(std::move(events), now));
    return {};
}

} // namespace stillgreen
