#include "app/lanes/change_of_lanes.h"
#include "app/lanes/operations.h"
#include "app/lanes/setting_flags.h"
#include "app/lanes/undoing.h"
#include "app/operation/recording.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

Parameter laneId(Argument id) {
    return {std::move(id), "ID", "", "The lane's id.", {"lane"}, Presence::Required};
}

Parameter laneIdUnlessSelected(const Accessor<ChangedLanes>& lanes) {
    return {lanes.part(&ChangedLanes::lane),
            "ID",
            "",
            "The lane's id. Without one, the selectors pick the lanes.",
            {"lane"}};
}

Parameter takesEffect(Argument at) {
    return {std::move(at), "--at", "TIME", "When it takes effect. By default, now.", {"at"}};
}

/// `own`, between a lane's id and the flags that say when the change takes effect and pick other lanes.
Parameters withChangedLanes(const Accessor<ChangedLanes>& lanes, Parameters own) {
    own.insert(own.begin(), laneIdUnlessSelected(lanes));
    own.push_back(takesEffect(lanes.part(&ChangedLanes::at)));
    return withSelectors(lanes.part(&ChangedLanes::selector), std::move(own));
}

/// Stores what `eventFor` makes of each of the lanes.
Result<ChangeOfLanes> recordForEach(const ChangedLanes& lanes, const Context& context,
                                    const std::function<Event(const std::string&)>& eventFor) {
    if (lanes.lane.empty() == lanes.selector.isEmpty())
        return fail(ProblemCode::Usage, "give either a lane's id, or selectors",
                    "For every lane, give --lane '*'.");
    std::vector ids{lanes.lane};
    if (lanes.lane.empty())
        ids = TRY(selectLanes(Workspace::of(context.ledger), lanes.selector, context.now()));
    std::vector<Event> events;
    std::ranges::transform(ids, std::back_inserter(events), eventFor);
    std::vector<StoredEvent> stored = TRY(recordEvents(context.ledger, events, context.now()));
    return ChangeOfLanes{std::move(stored), lanes.lane.empty()};
}

/// The same for pauses, resumptions and retirements, which can be undone.
Result<ChangeOfLanes> markEach(const ChangedLanes& lanes, const Context& context,
                               const std::function<Mark(const std::string&)>& markFor) {
    ChangeOfLanes change = TRY(recordForEach(lanes, context, markFor));
    UndoMarks undo;
    for (const StoredEvent& stored : change.stored) {
        undo.lanes.emplace_back(laneOf(stored.event));
        undo.marks.push_back(idOf(std::get<Mark>(stored.event)));
    }
    change.undo = Request::of(std::move(undo));
    return change;
}

Result<ChangeOfLanes> addLane(const DeclareLane& request, const Context& context) {
    WholeSettings whole = TRY(wholeSettingsOf(request.settings, context.options));
    Declaration declaration{.lane = request.lane, .dated = request.at || context.options.asOf};
    declaration.at = context.happenedAt(request.at);
    declaration.settings = std::move(whole.settings);
    declaration.chosen = chosenKeys(request.settings);
    declaration.system = request.system;
    ChangeOfLanes change = changeOf(TRY(declareLane(context.ledger, declaration, context.now())));
    change.notes = std::move(whole.notes);
    return change;
}

Result<ChangeOfLanes> pauseLanes(const PauseLanes& request, const Context& context) {
    Mark pause{.kind = EventKind::Pause,
               .at = context.happenedAt(request.lanes.at),
               .until = request.until.value_or(never),
               .from = request.from,
               .source = request.source,
               .note = request.note};
    if (request.length)
        pause.until = std::min(pause.until, pause.from.value_or(pause.at) + *request.length);
    return markEach(request.lanes, context, [&](const std::string& lane) {
        pause.lane = lane;
        return withId(pause);
    });
}

Result<ChangeOfLanes> retireLanes(const RetireLanes& request, const Context& context) {
    const Instant at = context.happenedAt(request.lanes.at);
    return markEach(request.lanes, context, [&](const std::string& lane) {
        return Mark{
            .kind = EventKind::Retire, .lane = lane, .at = at, .host = request.host, .note = request.note};
    });
}

/// Names the pauses that are in force. With `endsAll`, or with none in force, it names the planned ones too.
Mark resumptionOf(const std::string& id, const Lane* lane, Instant at, bool endsAll) {
    Mark resumption{EventKind::Resume, id, at};
    const std::span<const Pause> pauses = lane != nullptr ? lane->pauses() : std::span<const Pause>();
    const bool cancelsPlanned =
        endsAll || std::ranges::none_of(pauses, [&](const Pause& pause) { return pause.isInForceAt(at); });
    for (const Pause& pause : pauses)
        if (pause.isInForceAt(at) || (cancelsPlanned && pause.isAheadAt(at)))
            resumption.pauses.push_back(pause.id);
    return resumption;
}

/// Says of each planned pause whether `resumption` cancels it.
void notePlannedPauses(const Lane& lane, const Mark& resumption, std::vector<std::string>& notes) {
    for (const Pause& pause : lane.pauses()) {
        if (!pause.isAheadAt(resumption.at))
            continue;
        const bool isCancelled = std::ranges::count(resumption.pauses, pause.id) > 0;
        notes.push_back(fmt::format("the pause of {} that is planned from {} {}", lane.id(),
                                    formatInstant(pause.planned.from),
                                    isCancelled ? "is cancelled" : "stays; --all cancels it too"));
    }
}

Result<ChangeOfLanes> resumeLanes(const ResumeLanes& request, const Context& context) {
    const Instant at = context.happenedAt(request.lanes.at);
    const std::vector named(request.lanes.lane.empty() ? 0 : 1, request.lanes.lane);
    const Fleet fleet =
        TRY(context.ledger.read({.from = at, .to = at, .lanes = named, .settingsOnly = true}));
    if (const Lane* lane = fleet.lane(request.lanes.lane);
        request.keepsPlanned && lane != nullptr &&
        std::ranges::none_of(lane->pauses(), [&](const Pause& pause) { return pause.isInForceAt(at); }))
        return fail(ProblemCode::NothingFound,
                    fmt::format("the lane {} is not paused", inQuotes(lane->id())));
    std::vector<std::string> notes;
    ChangeOfLanes change = TRY(markEach(request.lanes, context, [&](const std::string& id) {
        const Lane* lane = fleet.lane(id);
        Mark resumption = resumptionOf(id, lane, at, request.cancelsPlanned);
        if (lane != nullptr)
            notePlannedPauses(*lane, resumption, notes);
        return resumption;
    }));
    change.notes = std::move(notes);
    return change;
}

/// `patch`, with the tags that `--add-tag` and `--remove-tag` leave the lane.
SettingsPatch withTagChanges(SettingsPatch patch, const SetLanes& request, const Lane* lane, Instant at) {
    std::vector<std::string>& tags = patch.values.tags;
    if (patch.given.emplace("tags").second && lane != nullptr)
        tags = lane->settingsAt(at).tags;
    for (const std::string& tag : request.addedTags)
        if (std::ranges::count(tags, tag) == 0)
            tags.push_back(tag);
    for (const std::string& tag : request.removedTags)
        std::erase(tags, tag);
    return patch;
}

bool changesTags(const SetLanes& request) {
    return !request.addedTags.empty() || !request.removedTags.empty();
}

/// What is set and unset on every lane alike.
Result<SettingsPatch> commonPatchOf(const SetLanes& request) {
    SettingsPatch patch = request.settings;
    TRY(parsedSettings(patch.values));
    if (request.lanes.lane.empty()) {
        patch.given.erase("tags");
        patch.given.erase("owner");
    }
    if (!request.newTags.empty()) {
        patch.values.tags = request.newTags;
        patch.given.emplace("tags");
    }
    if (!request.newOwner.empty()) {
        patch.values.owner = request.newOwner;
        patch.given.emplace("owner");
    }
    for (const std::string& key : request.unset) {
        if (const auto known = positionAmong(settingKeys(), key); !known)
            return fail({ProblemCode::Usage, known.error().message, {.path = "--unset"}, known.error().help});
        if (patch.given.contains(key) || (changesTags(request) && key == "tags"))
            return fail(ProblemCode::Usage, inQuotes(key) + " is both set and unset");
        patch.withdrawn.insert(key);
    }
    if (patch.given.empty() && patch.withdrawn.empty() && !changesTags(request))
        return fail(ProblemCode::Usage, "no setting was given", "Give one, as in --grace 1h.");
    return patch;
}

Result<ChangeOfLanes> setLanes(const SetLanes& request, const Context& context) {
    const auto patch = std::make_shared<const SettingsPatch>(TRY(commonPatchOf(request)));
    const WrittenSettings& given = request.settings.values;
    ChangedLanes lanes = request.lanes;
    if (lanes.lane.empty())
        lanes.selector = {lanes.selector.lanes, given.tags,
                          std::vector(given.owner.empty() ? 0 : 1, given.owner)};
    const Instant at = context.happenedAt(lanes.at);
    if (!changesTags(request))
        return recordForEach(lanes, context, [&](const std::string& lane) {
            return Overlay{lane, at, patch};
        });

    const Fleet fleet = TRY(context.ledger.read({.from = at, .to = at, .settingsOnly = true}));
    RestoreTags undo{.changedAt = at};
    ChangeOfLanes change = TRY(recordForEach(lanes, context, [&](const std::string& lane) {
        undo.lanes.push_back(lane);
        return Overlay{
            lane, at,
            std::make_shared<const SettingsPatch>(withTagChanges(*patch, request, fleet.lane(lane), at))};
    }));
    if (patch->given.empty() && patch->withdrawn.empty())
        change.undo = Request::of(std::move(undo));
    return change;
}

Result<ChangeOfLanes> giveNewId(const RenameLane& request, const Context& context) {
    return renameLane(context.ledger, {request.from, request.to, context.now()}, context.now()).map(changeOf);
}

} // namespace

Operation DeclareLane::operation() {
    return {.name = "lane add",
            .summary = "Declare a lane, or replace its settings.",
            .details = "A declaration is whole: what it leaves out goes back to its default. Durations are "
                       "like 90s, 10m, 1h30m, 7d.",
            .example = "stillgreen lane add backup --cron '0 2 * * *' --tz Europe/Berlin --grace 30m",
            .parameters = withSettingFlags(&DeclareLane::settings,
                                           {laneId(&DeclareLane::lane), takesEffect(&DeclareLane::at)},
                                           SettingFlags::All),
            .run = answeredBy(addLane, showChange),
            .reach = onServer(Role::Editor),
            .endpoint = {
                .name = "declare_lane",
                .route = "POST /v1/lanes",
                .access = Endpoint::Access::Writes,
                .description =
                    "Declare a lane, or replace all of its settings. The zone is UTC unless tz is given.",
                .grant = Grant::Lanes,
                .destroys = true}};
}

Operation SetLanes::operation() {
    const Accessor lanes(&SetLanes::lanes);
    Parameter id = laneIdUnlessSelected(lanes);
    id.json = {.key = "lane", .description = "The lane's id.", .isRequired = true};
    return {
        .name = "lane set",
        .summary = "Change some of a lane's settings, and keep the rest.",
        .details = "What is set outlives later imports. One kind of schedule replaces the others, and a "
                   "list replaces a list.\n"
                   "With no ID, --lane, --tag and --owner pick the lanes to change.",
        .example = "stillgreen lane set backup --grace 1h\nstillgreen lane set backup --unset "
                   "grace\nstillgreen lane set --tag etl --set-owner data",
        .parameters = withSettingFlags(
            &SetLanes::settings,
            {id,
             {&SetLanes::unset,
              "--unset",
              "KEY",
              "Go back to what was declared, such as maxRuntime. May be repeated.",
              {"unset", "Keys that go back to what was declared."}},
             {lanes.part(&ChangedLanes::selector).part(&LaneSelector::lanes), "--lane", "ID|GLOB",
              "In place of ID: the lanes that match. May be repeated."},
             {&SetLanes::newTags, "--set-tag", "TAG",
              "A tag for the lanes that were picked. May be repeated."},
             {&SetLanes::addedTags, "--add-tag", "TAG",
              "One more beside those that each has. May be repeated."},
             {&SetLanes::removedTags, "--remove-tag", "TAG", "One that each is to lose. May be repeated."},
             {&SetLanes::newOwner, "--set-owner", "NAME", "Their owner."},
             takesEffect(lanes.part(&ChangedLanes::at))},
            SettingFlags::All),
        .run = answeredBy(setLanes, showChange),
        .reach = onServer(Role::Editor),
        .endpoint = {.name = "set_lane",
                     .route = "POST /v1/lanes/{lane}/settings",
                     .access = Endpoint::Access::Writes,
                     .description = "Change some of a lane's settings, and keep the rest.",
                     .grant = Grant::Lanes,
                     .destroys = true}};
}

Operation RenameLane::operation() {
    return {.name = "lane rename",
            .summary = "Give a lane another id. It keeps its history and its ping URL.",
            .details = "The old id goes on meaning this lane, so no job, source or `needs` has to change.",
            .example = "stillgreen lane rename backup nightly-backup",
            .parameters = {laneId(&RenameLane::from),
                           {&RenameLane::to, "NEW", "", "Its new id.", {"to"}, Presence::Required}},
            .run = answeredBy(giveNewId, showChange),
            .reach = onServer(Role::Editor),
            .usesClock = true,
            .endpoint = {"rename_lane", "POST /v1/lanes/{lane}/renames", Endpoint::Access::Writes,
                         "Give a lane another id.", false}};
}

Operation PauseLanes::operation() {
    return {.name = "lane pause",
            .summary = "Excuse a lane's due times, until it is resumed or for a while.",
            .example = "stillgreen lane pause backup --for 2d\nstillgreen lane pause --tag db --from "
                       "2099-01-09T22:00Z --for 6h",
            .parameters = withChangedLanes(
                &PauseLanes::lanes,
                {{&PauseLanes::from, "--from", "TIME", "When the pause begins, if that is later.", {"from"}},
                 {&PauseLanes::until, "--until", "TIME", "When it ends.", {"until"}},
                 {&PauseLanes::length, "--for", "DURATION", "How long it lasts.", {"for"}},
                 {&PauseLanes::note, "--note", "TEXT", "The reason, for `activity`.", {"note"}}}),
            .run = answeredBy(pauseLanes, showChange),
            .reach = onServer(Role::Operator),
            .endpoint = {"pause_lanes", "POST /v1/pauses", Endpoint::Access::Writes,
                         "Excuse the due times of a lane, or of those selected.", false}};
}

Operation ResumeLanes::operation() {
    return {.name = "lane resume",
            .summary = "End the pause that is in force.",
            .details = "Planned pauses stay, unless none is in force. A maintenance window is never ended.",
            .example = "stillgreen lane resume backup",
            .parameters = withChangedLanes(
                &ResumeLanes::lanes,
                {{&ResumeLanes::cancelsPlanned, "--all", "", "Cancel the planned pauses too.", {"all"}}}),
            .run = answeredBy(resumeLanes, showChange),
            .reach = onServer(Role::Operator),
            .endpoint = {"resume_lanes", "POST /v1/resumptions", Endpoint::Access::Writes,
                         "End the pause of a lane, or of those selected.", false}};
}

Operation RetireLanes::operation() {
    return {.name = "lane retire",
            .summary = "Leave a lane out until it is declared again. Its history stays.",
            .example = "stillgreen lane retire backup\nstillgreen lane retire logrotate --host web-3",
            .parameters = withChangedLanes(
                &RetireLanes::lanes,
                {{&RetireLanes::host,
                  "--host",
                  "NAME",
                  "Only this host, which under `--hosts each` then owes nothing until it runs again.",
                  {"host"}},
                 {&RetireLanes::note, "--note", "TEXT", "The reason, for `activity`.", {"note"}}}),
            .run = answeredBy(retireLanes, showChange),
            .reach = onServer(Role::Editor),
            .endpoint = {"retire_lanes", "POST /v1/retirements", Endpoint::Access::Writes,
                         "Leave out a lane, or those selected, or one host of them.", false}};
}

Operations laneOperations() {
    return {ReportRun::operation(),   DeclareLane::operation(), SetLanes::operation(),
            ListLanes::operation(),   PauseLanes::operation(),  ResumeLanes::operation(),
            RetireLanes::operation(), RenameLane::operation(),  ShowSchedule::operation()};
}

} // namespace stillgreen
