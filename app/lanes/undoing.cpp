#include "app/lanes/undoing.h"

#include "app/lanes/operations.h"
#include "app/operation/recording.h"

#include <algorithm>

namespace stillgreen {
namespace {

Overlay earlierTagsOf(const Lane& lane, Instant changedAt, Instant now) {
    SettingsPatch patch;
    if (const SettingsPatch overlaid = lane.overlayAt(changedAt - tick); overlaid.given.contains("tags")) {
        patch.values.tags = overlaid.values.tags;
        patch.given = {"tags"};
    } else {
        patch.withdrawn = {"tags"};
    }
    return {lane.id(), now, std::make_shared<const SettingsPatch>(std::move(patch))};
}

/// Only an editor may retire a lane, so only an editor may take that back.
Result<void> requireNoRetirement(const UndoMarks& request, const Ledger& ledger) {
    bool isRetirement = false;
    TRY(ledger.readAll({EventKind::Retire}, [&](const Event& event) {
        isRetirement = isRetirement || std::ranges::count(request.marks, idOf(std::get<Mark>(event))) > 0;
    }));
    return isRetirement ? fail(ProblemCode::Forbidden, "undoing a retirement needs the role editor")
                        : Result<void>();
}

Result<std::vector<StoredEvent>> undoMarks(const UndoMarks& request, const Context& context) {
    if (request.lanes.empty() || request.lanes.size() != request.marks.size())
        return fail(ProblemCode::Usage, "expected one mark for each lane");
    if (context.caller.isBelow(Role::Editor))
        TRY(requireNoRetirement(request, context.ledger));
    std::vector<Event> events;
    for (std::size_t index = 0; index < request.lanes.size(); ++index)
        events.emplace_back(Undo{request.lanes[index], context.now(), request.marks[index]});
    return recordEvents(context.ledger, events, context.now());
}

Result<std::vector<StoredEvent>> restoreTags(const RestoreTags& request, const Context& context) {
    if (request.lanes.empty())
        return fail(ProblemCode::Usage, "expected at least one lane");
    const auto fleet = TRY(
        Workspace::of(context.ledger)
            .fleet(
                {.from = context.now(), .to = context.now(), .lanes = request.lanes, .settingsOnly = true}));
    std::vector<Event> events;
    for (const std::string& id : request.lanes)
        events.emplace_back(earlierTagsOf(*fleet->lane(id), request.changedAt, context.now()));
    return recordEvents(context.ledger, events, context.now());
}

} // namespace

Operation UndoMarks::operation() {
    return {.parameters = {{.argument = &UndoMarks::lanes, .json = {"lanes"}},
                           {.argument = &UndoMarks::marks, .json = {"marks"}}},
            .run = answeredBy(undoMarks),
            .reach = onServer(Role::Operator),
            .endpoint = {.name = "undo_marks", .access = Endpoint::Access::Writes}};
}

Operation RestoreTags::operation() {
    return {.parameters = {{.argument = &RestoreTags::lanes, .json = {"lanes"}},
                           {.argument = &RestoreTags::changedAt, .json = {"changedAt"}}},
            .run = answeredBy(restoreTags),
            .reach = onServer(Role::Editor),
            .endpoint = {.name = "restore_tags", .access = Endpoint::Access::Writes}};
}

Operations undoOperations() {
    return {UndoMarks::operation(), RestoreTags::operation()};
}

} // namespace stillgreen
