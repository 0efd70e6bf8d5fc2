#include "app/config/config_file.h"
#include "app/config/new_entry.h"
#include "app/operation/recording.h"
#include "app/present/lane_words.h"
#include "app/sources/operations.h"
#include "app/sources/syncing.h"
#include "core/json/array.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen {
namespace {

using sources::Source;

Result<std::vector<Source>> sourcesCalled(const std::vector<std::string>& names) {
    std::vector<Source> all = TRY(readConfiguration(sources::sourcesIn));
    if (all.empty())
        return fail({ProblemCode::Usage,
                     "there is no source to poll",
                     {.file = configurationFile()},
                     "`stillgreen discover` finds some, and `stillgreen source add` adds one."});
    std::vector<std::string_view> known;
    std::ranges::transform(all, std::back_inserter(known), &Source::name);
    for (const std::string& name : names)
        if (std::ranges::count(known, name) == 0)
            return fail(ProblemCode::Usage, "there is no source " + inQuotes(name),
                        didYouMean(name, known, "`stillgreen source list` lists them."));
    std::erase_if(all, [&](const Source& source) {
        return !names.empty() && std::ranges::count(names, source.name) == 0;
    });
    return all;
}

struct Polls {
    std::vector<sources::Polled> each;
    std::vector<std::string> notes;
};

Result<Polls> pollNow(const Ledger& ledger, std::span<const Source> wanted) {
    std::vector<sources::Polled> each = TRY(sources::pollEach(ledger, wanted));
    return Polls{std::move(each)};
}

Reply showPolls(const Polls& polls) {
    const bool anyFailed =
        std::ranges::any_of(polls.each, [](const sources::Polled& each) { return each.failure.has_value(); });
    return {sources::report(polls.each), exitAttentionIf(anyFailed), polls.notes};
}

Result<Polls> pollSources(const PollSources& request, const Context& context) {
    return pollNow(context.ledger, TRY(sourcesCalled(request.names)));
}

struct ListedSource {
    Source source;
    std::optional<LaneVerdict> verdict; ///< Empty if it has never been polled.
    std::size_t lanes = 0;
};

struct SourceList {
    Times times;
    Fleet fleet; ///< It holds the lanes that the verdicts refer to.
    std::vector<ListedSource> sources;
};

std::string lastPollInWords(const LaneVerdict& verdict, const Times& times) {
    return verdict.reason == Reason::Failed ? verdict.deciding->summary : laneDetail(verdict, times);
}

Page sourcesPage(std::span<const ListedSource> listed, const Times& times) {
    Page::Table table{{"Source", "Kind", "Every", "Lanes", "State", "Last poll"}};
    for (const auto& [source, verdict, lanes] : listed)
        table.rows.push_back({source.name, source.kind.name, formatDuration(source.every),
                              std::to_string(lanes),
                              verdict ? stateLine(verdict->reason) : Line("never polled", Tone::Warning),
                              verdict ? lastPollInWords(*verdict, times) : ""});
    return listed.empty() ? Page().line("There is no source. `stillgreen discover` finds some.")
                          : Page().table(std::move(table));
}

Json listedSourceJson(const ListedSource& listed) {
    const auto& [source, verdict, lanes] = listed;
    const Run* last = verdict ? verdict->deciding : nullptr;
    return {{"name", source.name},
            {"kind", source.kind.name},
            {"every", formatDuration(source.every)},
            {"lane", source.laneId()},
            {"lanes", lanes},
            {"state", verdict ? Json(nameOf(verdict->state())) : Json()},
            {"reason", verdict ? Json(nameOf(verdict->reason)) : Json()},
            {"polledAt", last != nullptr ? toJson(last->endedAt) : Json()},
            {"error", textOrNull(last != nullptr ? last->output : "")}};
}

Result<SourceList> listSources(const ListSources& /*request*/, const Context& context) {
    if (context.caller.isNarrow())
        return fail(ProblemCode::Forbidden, "a token that is limited to some lanes cannot list the sources");
    const std::vector<Source> configured = TRY(readConfiguration(sources::sourcesIn));
    const Times times{context.options.asOf.value_or(context.now()), context.zone()};
    Fleet fleet = TRY(emptyIfAbsent(context.ledger.read({times.asOf, times.asOf})));
    std::map<std::string_view, std::size_t> fed;
    for (const LanePointer& lane : fleet.lanes)
        fed[lane->sourceIdAt(times.asOf)] += lane->existsAt(times.asOf) ? 1 : 0;
    std::vector<ListedSource> listed;
    for (const Source& source : configured) {
        const std::string id = source.laneId();
        const Lane* lane = fleet.lane(id);
        listed.push_back({source, lane != nullptr ? std::optional(judge(*lane, times.asOf)) : std::nullopt,
                          fed.contains(id) ? fed.at(id) : 0});
    }
    return SourceList{times, std::move(fleet), std::move(listed)};
}

Report report(const SourceList& list) {
    return {[&] { return sourcesPage(list.sources, list.times); },
            [&]() -> Json {
                return {{"sources", json::arrayOf(list.sources, listedSourceJson)}};
            }};
}

/// One in memory that knows which source feeds each lane, so that a trial meets the same clashes.
Result<Ledger> ledgerForTrial(const Ledger& real, Instant now) {
    std::vector<Event> events;
    const Result<void> read =
        real.readAll({EventKind::Lane, EventKind::Retire, EventKind::Undo, EventKind::Rename},
                     [&](Event event) { events.push_back(std::move(event)); });
    if (!read && read.error().code != ProblemCode::NoLedger)
        return fail(read.error());
    Ledger trial = Ledger::inMemory();
    TRY(trial.append(std::move(events), now));
    return trial;
}

/// Makes the entry's `path` absolute, since `serve` and cron poll from other folders.
Json withAbsolutePath(Json entry) {
    const Json path = entry.value("path", Json());
    if (!path.is_string())
        return entry;
    std::error_code error;
    if (const std::filesystem::path given = withHome(path); !given.empty() && given.is_relative())
        entry["path"] = std::filesystem::absolute(given, error).lexically_normal().string();
    return entry;
}

Result<Polls> addSource(const AddSource& request, const Context& context) {
    const std::string& name = request.entry.chosenName();
    const Json entry = withAbsolutePath(TRY(request.entry.json(context.caller)));
    const Source source = TRY(Source::from(name, entry));
    // Nothing would poll a source that is added to a section with a fault.
    TRY(readConfiguration(sources::sourcesIn));
    const std::string text = TRY(configurationWith("source", name, entry));
    Polls trial = TRY(pollNow(TRY(ledgerForTrial(context.ledger, context.now())), {&source, 1}));
    if (request.entry.dryRun)
        return trial;
    if (std::optional<Problem> failure = trial.each.front().failure) {
        failure->message = "the source was not added, since a trial poll failed: " + failure->message;
        return fail(std::move(*failure));
    }
    TRY(writeConfiguration(text, entry));
    Result<Polls> polls = pollNow(context.ledger, {&source, 1});
    std::string added =
        fmt::format("added {} to {}. `stillgreen serve` and the console now poll it every {}.", source.name,
                    configurationFile(), formatDuration(source.every));
    if (polls)
        polls->notes.push_back(std::move(added));
    else
        polls.error().details.push_back({.message = std::move(added)});
    return polls;
}

Result<Polls> setSource(const SetSource& request, const Context& context) {
    const std::string& name = request.change.name;
    const Json entry = withAbsolutePath(TRY(request.change.json("source", context.caller)));
    const Source source = TRY(Source::from(name, entry));
    const std::string text = TRY(configurationReplacing("source", name, entry));
    Polls trial = TRY(pollNow(TRY(ledgerForTrial(context.ledger, context.now())), {&source, 1}));
    if (request.change.dryRun)
        return trial;
    if (std::optional<Problem> failure = trial.each.front().failure) {
        failure->message = "the source was not changed, since a trial poll failed: " + failure->message;
        return fail(std::move(*failure));
    }
    TRY(writeConfiguration(text, entry));
    Polls polls = TRY(pollNow(context.ledger, {&source, 1}));
    polls.notes.push_back(fmt::format("changed {} in {}.", name, configurationFile()));
    return polls;
}

struct RemovedSource {
    std::string name;
    std::vector<std::string> lanes; ///< The lanes that it fed.
    bool areRetired = false;
};

Result<RemovedSource> removeSource(const RemoveSource& request, const Context& context) {
    const std::string text = TRY(configurationReplacing("source", request.name, Json()));
    const Instant now = context.now();
    const std::string ownLane = Source{.name = request.name}.laneId();
    RemovedSource removed{.name = request.name, .areRetired = request.retiresLanes};
    for (const Fleet fleet = TRY(emptyIfAbsent(context.ledger.read({now, now})));
         const LanePointer& lane : fleet.lanes)
        if (lane->existsAt(now) && lane->sourceIdAt(now) == ownLane)
            removed.lanes.push_back(lane->id());
    std::vector<std::string> ended = request.retiresLanes ? removed.lanes : std::vector<std::string>();
    ended.push_back(ownLane);
    TRY(writeConfiguration(text, Json::object()));
    TRY(retireIfPresent(context.ledger, ended, now));
    return removed;
}

Reply showRemovedSource(const RemovedSource& removed) {
    std::string sentence = fmt::format("Removed the source {}.", removed.name);
    if (const std::string lanes = counted(removed.lanes.size(), "lane"); !removed.lanes.empty())
        sentence += removed.areRetired ? fmt::format(" Retired its {}.", lanes)
                                       : fmt::format(" Nothing observes its {} now.", lanes);
    return {{[sentence] { return Page().line(sentence); },
             [&]() -> Json {
                 return {{"removed", removed.name},
                         {"lanes", removed.lanes},
                         {"lanesRetired", removed.areRetired}};
             }}};
}

} // namespace

Operation PollSources::operation() {
    return {.name = "sync",
            .summary = "Poll the sources once.",
            .details = "Exits 1 if any failed. `serve` and the console poll all the time.",
            .example = "stillgreen sync\nstillgreen sync prod",
            .parameters = {{&PollSources::names, "NAME", "", "Only these sources."}},
            .run = answeredBy(pollSources, showPolls),
            .usesClock = true};
}

Operation ListSources::operation() {
    return {.name = "source list",
            .summary = "List the sources, and how their last polls went.",
            .example = "stillgreen source list",
            .run = answeredBy(listSources),
            .reach = onServer(Role::Viewer)};
}

Operation AddSource::operation() {
    static const std::string kinds = fmt::format("One of {}.", fmt::join(sources::kindNames(), ", "));
    const Accessor entry(&AddSource::entry);
    return {.name = "source add",
            .summary = "Try a source, add it to config.yaml, and poll it.",
            .details = "If the trial fails, nothing is written. The file's comments are kept.",
            .example = "stillgreen source add kubernetes --name prod context=prod every=1m prefix=prod/\n"
                       "stillgreen source add github repo=acme/shop token.env=GITHUB_TOKEN",
            .parameters = {{entry.part(&NewEntry::kind), "KIND", "", kinds, {}, Presence::Required},
                           {entry.part(&NewEntry::keys), "KEY=VALUE", "",
                            "Its keys in config.yaml. A secret is token.env=NAME or token.file=PATH."},
                           {entry.part(&NewEntry::name), "--name", "NAME", "By default, its kind."},
                           {entry.part(&NewEntry::dryRun), "--dry-run", "", "Only try it."}},
            .run = answeredBy(addSource, showPolls),
            .usesClock = true};
}

Operation SetSource::operation() {
    const Accessor change(&SetSource::change);
    return {.name = "source set",
            .summary = "Change some of a source's keys, if a trial poll then works.",
            .details = "If the trial fails, nothing is written. The file's comments are kept.",
            .example = "stillgreen source set prod every=1m --unset namespace",
            .parameters = {{change.part(&EntryChange::name), "NAME", "", "Its name.", {}, Presence::Required},
                           {change.part(&EntryChange::keys), "KEY=VALUE", "",
                            "The keys to change, as for `source add`."},
                           {change.part(&EntryChange::unset), "--unset", "KEY",
                            "A key to remove. May be repeated."},
                           {change.part(&EntryChange::dryRun), "--dry-run", "", "Only try it."}},
            .run = answeredBy(setSource, showPolls),
            .usesClock = true};
}

Operation RemoveSource::operation() {
    return {
        .name = "source remove",
        .summary = "Remove a source from config.yaml.",
        .details = "The lanes that it fed stay, and are unobserved once they fall due.",
        .example = "stillgreen source remove prod --retire-lanes",
        .parameters = {{&RemoveSource::name, "NAME", "", "Its name.", {}, Presence::Required},
                       {&RemoveSource::retiresLanes, "--retire-lanes", "", "Retire the lanes that it fed."}},
        .run = answeredBy(removeSource, showRemovedSource),
        .usesClock = true};
}

Operations pollingOperations() {
    return {PollSources::operation(), ListSources::operation(), AddSource::operation(),
            SetSource::operation(), RemoveSource::operation()};
}

} // namespace stillgreen
