#include "app/lanes/words.h"
#include "app/service/configuration.h"
#include "app/service/operations.h"
#include "app/service/syncing.h"
#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/json/array.h"
#include "core/time/duration.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

using Count = Parameter::Count;
using service::Configuration;
using sources::Source;

Result<std::vector<Source>> sourcesCalled(const std::vector<std::string>& names) {
    std::vector<Source> all = TRY(Configuration::load(Configuration::Part::Sources))->sources;
    if (all.empty())
        return fail({ProblemCode::Usage,
                     "there is no source to poll",
                     {.file = Configuration::path()},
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

Result<int> answerWithPolls(const Call& call, const std::vector<sources::Polled>& polls) {
    const bool anyFailed =
        std::ranges::any_of(polls, [](const sources::Polled& each) { return each.failure.has_value(); });
    return call.answer(service::report(polls), anyFailed ? exitAttention : exitFine);
}

Result<int> runSync(const Call& call) {
    const std::vector<Source> wanted = TRY(sourcesCalled(call.list("NAME")));
    return answerWithPolls(call, TRY(service::pollEach(call.ledger(), wanted)));
}

Operation syncOperation() {
    return {.name = "sync",
            .summary = "Poll the sources once.",
            .details = "Exits 1 if any failed. `serve` and the console poll all the time.",
            .example = "stillgreen sync\nstillgreen sync prod",
            .parameters = {{"NAME", "", "Only these sources.", Count::Any}},
            .run = runSync,
            .usesClock = true};
}

struct ListedSource {
    const Source* source;
    std::optional<LaneVerdict> verdict; ///< Empty if it has never been polled.
    std::size_t lanes = 0;
};

Page sourcesPage(std::span<const ListedSource> listed, const Times& times) {
    Page::Table table{{"Source", "Kind", "Every", "Lanes", "State", "Last poll"}};
    for (const auto& [source, verdict, lanes] : listed)
        table.rows.push_back({source->name, source->kind.name, formatDuration(source->every),
                              std::to_string(lanes),
                              verdict ? stateLine(verdict->reason) : Line("never polled", Tone::Warning),
                              !verdict                            ? ""
                              : verdict->reason == Reason::Failed ? verdict->deciding->summary
                                                                  : laneDetail(*verdict, times)});
    return listed.empty() ? Page().line("There is no source. `stillgreen discover` finds some.")
                          : Page().table(std::move(table));
}

Json listedSourceJson(const ListedSource& listed) {
    const auto& [source, verdict, lanes] = listed;
    const Run* last = verdict ? verdict->deciding : nullptr;
    return {{"name", source->name},
            {"kind", source->kind.name},
            {"every", formatDuration(source->every)},
            {"lane", source->laneId()},
            {"lanes", lanes},
            {"state", verdict ? Json(nameOf(verdict->state())) : Json()},
            {"reason", verdict ? Json(nameOf(verdict->reason)) : Json()},
            {"polledAt", last != nullptr ? toJson(last->endedAt) : Json()},
            {"error", textOrNull(last != nullptr ? last->output : "")}};
}

Result<int> runSourceList(const Call& call) {
    const auto configuration = TRY(Configuration::load(Configuration::Part::Sources));
    const Times times{call.asOf().value_or(call.now()), call.zone()};
    const Fleet fleet = TRY(emptyIfAbsent(call.ledger().read({times.asOf, times.asOf})));
    std::map<std::string_view, std::size_t> fed;
    for (const LanePointer& lane : fleet.lanes)
        fed[lane->sourceIdAt(times.asOf)] += lane->existsAt(times.asOf) ? 1 : 0;
    std::vector<ListedSource> listed;
    for (const Source& source : configuration->sources) {
        const std::string id = source.laneId();
        const Lane* lane = fleet.lane(id);
        listed.push_back({&source, lane != nullptr ? std::optional(judge(*lane, times.asOf)) : std::nullopt,
                          fed.contains(id) ? fed.at(id) : 0});
    }
    return call.answer({[&] { return sourcesPage(listed, times); },
                        [&]() -> Json {
                            return {{"sources", json::arrayOf(listed, listedSourceJson)}};
                        }});
}

Operation sourceListOperation() {
    return {.name = "source list",
            .summary = "List the sources, and how their last polls went.",
            .example = "stillgreen source list",
            .run = runSourceList};
}

/// Each setting is `key=value`. A key with dots is nested, and a value in brackets is a list.
Result<Json> entryFrom(const std::string& kind, const std::vector<std::string>& settings) {
    Json entry{{"kind", kind}};
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
            return fail(ProblemCode::Usage, "expected KEY=VALUE, found " + inQuotes(redacted(setting)),
                        "Write it like repo=acme/shop token.env=GITHUB_TOKEN");
        const std::vector<std::string_view> keys = split(std::string_view(setting).substr(0, equals), ".");
        const std::string value = setting.substr(equals + 1);
        if (isOneOf(keys.back(), "token password") && !value.starts_with('{'))
            return fail(ProblemCode::Usage, "a secret on a command line can be read by other users",
                        fmt::format("Give {0}.env=NAME or {0}.file=PATH.", keys.back()));
        Json* place = &entry;
        for (const std::string_view key : keys) {
            if (!place->is_object())
                *place = Json::object();
            place = &(*place)[std::string(key)];
        }
        *place = value.starts_with('[') || value.starts_with('{') ? TRY(catching([&] {
            return yaml::parse(value, yaml::Scalars::Text, limits::yamlBytes).front().value;
        }))
                                                                  : Json(value);
    }
    return entry;
}

Result<int> runSourceAdd(const Call& call) {
    const std::string kind = call.text("KIND");
    const Json entry = TRY(entryFrom(kind, call.list("KEY=VALUE")));
    const Source source = TRY(Source::from(call.has("--name") ? call.text("--name") : kind, entry));
    const std::string text = TRY(Configuration::textWithSource(source.name, entry));
    if (std::optional<Problem> failure =
            TRY(service::pollEach(Ledger::inMemory(), {&source, 1})).front().failure) {
        failure->message = "the source was not added, since a trial poll failed: " + failure->message;
        return fail(std::move(*failure));
    }
    TRY(Configuration::write(text));
    call.remark(fmt::format("added {} to {}. `stillgreen serve` and the console now poll it every {}.",
                            source.name, Configuration::path(), formatDuration(source.every)));
    return answerWithPolls(call, TRY(service::pollEach(call.ledger(), {&source, 1})));
}

Operation sourceAddOperation() {
    static const std::string kinds = fmt::format("One of {}.", fmt::join(sources::kindNames(), ", "));
    return {.name = "source add",
            .summary = "Try a source, add it to config.yaml, and poll it.",
            .details = "If the trial fails, nothing is written. The file's comments are kept.",
            .example = "stillgreen source add kubernetes --name prod context=prod every=1m prefix=prod/\n"
                       "stillgreen source add github repo=acme/shop token.env=GITHUB_TOKEN",
            .parameters = {{"KIND", "", kinds, Count::Required},
                           {"KEY=VALUE", "",
                            "Its keys in config.yaml. A secret is token.env=NAME or token.file=PATH.",
                            Count::Any},
                           {"--name", "NAME", "By default, its kind."}},
            .run = runSourceAdd,
            .usesClock = true};
}

} // namespace

Operations pollingOperations() {
    return {syncOperation(), sourceListOperation(), sourceAddOperation()};
}

} // namespace stillgreen
