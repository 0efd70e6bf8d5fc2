#include "snapshots/diagnostic/excerpt_lines.h"

#include "core/base/overloaded.h"
#include "core/base/transformed.h"
#include "core/events/event_kinds.h"
#include "core/json/array.h"
#include "core/reconcile/inputs.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

using json::Value;

constexpr std::int64_t excerptVersion = 1;
constexpr auto findingNames = nameList("in_trouble", "not_done", "still_running", "absent");

void putInstant(Json& object, const char* key, Instant instant) {
    if (instant < never)
        object[key] = toJson(instant);
}

Instant instantOrNever(const Value& object, std::string_view key) {
    return object.maybe(key, &Value::instant).value_or(never);
}

Json sourceStateJson(const SourceState& state) {
    Json object{{"at", toJson(state.at)}, {"lastPolledAt", toJson(state.lastPolledAt)}};
    putInstant(object, "healthyUntil", state.healthyUntil);
    return object;
}

SourceState readSourceState(const Value& value) {
    value.allowKeys({"at", "lastPolledAt", "healthyUntil"});
    return {value.at("at").instant(), value.at("lastPolledAt").instant(),
            instantOrNever(value, "healthyUntil")};
}

Json runInputJson(const RunInput& input) {
    Json object{{"runAt", toJson(input.anchor)},
                {"needs", input.finding.lane},
                {"was", findingNames.at(static_cast<std::size_t>(input.finding.kind))}};
    putInstant(object, "scheduledAt", input.scheduledAt.value_or(never));
    return object;
}

RunInput readRunInput(const Value& value) {
    value.allowKeys({"runAt", "needs", "was", "scheduledAt"});
    return {
        value.at("runAt").instant(),
        value.maybe("scheduledAt", &Value::instant),
        {value.at("needs").string(), static_cast<InputFinding::Kind>(value.at("was").indexIn(findingNames))}};
}

/// A rhythm can rest on thousands of ends, so they are written as the first and the milliseconds between
/// them.
Json rhythmEndsJson(const std::pair<const std::string, std::vector<Instant>>& ofHost) {
    const auto& [host, ends] = ofHost;
    Json gaps = Json::array();
    for (std::size_t index = 1; index < ends.size(); ++index)
        gaps.push_back((ends[index] - ends[index - 1]).count());
    return {{"host", textOrNull(host)}, {"first", toJson(ends.front())}, {"gaps", std::move(gaps)}};
}

void readRhythmEnds(const Value& value, LaneEvents& events) {
    value.allowKeys({"host", "first", "gaps"});
    std::vector<Instant> ends{value.at("first").instant()};
    value.at("gaps").forEachItem([&](const Value& item) {
        const Duration gap(item.integer());
        if (gap < Duration::zero() || gap >= never - ends.back())
            item.refuse("this is no gap between two runs");
        ends.push_back(ends.back() + gap);
    });
    events.furtherEnds[std::string(value.textAt("host"))] = std::move(ends);
}

Json laneContextJson(const LaneExcerpt& lane) {
    const LaneEvents& events = lane.events;
    Json object{{"type", "context"}, {"lane", lane.id}};
    if (!events.formerIds.empty())
        object["formerIds"] = events.formerIds;
    if (!lane.inputs.empty())
        object["inputs"] = json::arrayOf(lane.inputs, runInputJson);
    if (!events.furtherEnds.empty())
        object["earlierEnds"] = json::arrayOf(events.furtherEnds, rhythmEndsJson);
    putInstant(object, "troubleSince", events.atHorizon.troubleSince);
    putInstant(object, "maintenanceSince", events.atHorizon.maintenanceSince);
    putInstant(object, "latestReasonAt", events.atHorizon.latestReasonAt);
    return object;
}

void readLaneContext(const Value& value, LaneExcerpt& lane) {
    value.allowKeys({"type", "lane", "formerIds", "inputs", "earlierEnds", "troubleSince", "maintenanceSince",
                     "latestReasonAt"});
    if (const auto ids = value.find("formerIds"))
        lane.events.formerIds = ids->list(&Value::string);
    if (const auto inputs = value.find("inputs"))
        lane.inputs = inputs->list(readRunInput);
    if (const auto ends = value.find("earlierEnds"))
        ends->forEachItem([&](const Value& item) { readRhythmEnds(item, lane.events); });
    lane.events.atHorizon = {instantOrNever(value, "troubleSince"), instantOrNever(value, "maintenanceSince"),
                             instantOrNever(value, "latestReasonAt")};
}

} // namespace

class ExcerptReader::State {
public:
    explicit State(Keeps keeps) : keeps_(keeps) {}

    void readLine(std::string_view line) {
        orRefuse(document_.parsePart(line, ++lineNumber_));
        const Value value = document_.root();
        const std::string_view type = value.at("type").text();
        if (lineNumber_ == 1)
            readHeading(value);
        else if (type == "source")
            readSource(value);
        else if (type == "context")
            endLane(value);
        else
            addEvent(value);
    }

    Instant asOf() const { return asOf_; }

    Fleet finish() {
        Fleet fleet = orRefuse(std::move(shared_).build());
        if (!lane_.id.empty() || !hasHorizon_ || fleet.horizon > asOf_)
            throw Refusal({ProblemCode::Schema, "the history is cut short"});
        orRefuse(NeedsGraph(transformed(lanes_, &LanePointer::get)).requireNoCycle());
        fleet.lanes = std::move(lanes_);
        return fleet;
    }

private:
    void readHeading(const Value& value) {
        if (const Value version = value.at("version"); version.integer() != excerptVersion)
            version.refuse({.code = ProblemCode::UnsupportedVersion,
                            .message = fmt::format("expected a history of version {}, found {}",
                                                   excerptVersion, version.integer()),
                            .help = "Open it with the release of Stillgreen that exported it."});
        value.allowKeys({"type", "version", "asOf"});
        asOf_ = value.at("asOf").instant();
    }

    void readSource(const Value& value) {
        value.allowKeys({"type", "id", "states"});
        const std::string id = value.at("id").string();
        if (const auto states = value.at("states").list(readSourceState); !states.empty())
            sources_[id] = standInForSource(id, states);
    }

    /// Refuses a line unless it is about the lane that is being read, or begins the next.
    void requireLane(std::string_view id, const Value& value) {
        if (lane_.id.empty() && (lanes_.empty() || lanes_.back()->id() < id))
            lane_.id = id;
        if (lane_.id != id)
            value.refuse(fmt::format("this line about the lane {} is out of order", inQuotes(id)));
    }

    void addEvent(const Value& value) {
        Event event = readEvent(value, distantPast);
        if (const Result<void> plausible = requirePlausible(event, never); !plausible)
            value.refuse(plausible.error());
        if (const std::string_view id = laneOf(event); !id.empty())
            requireLane(id, value);
        LaneEvents& own = lane_.events;
        std::visit(Overloaded{[&](Declaration& each) { own.declarations.push_back(std::move(each)); },
                              [&](Overlay& each) { own.overlays.push_back(std::move(each)); },
                              [&](Mark& each) { own.marks.push_back(std::move(each)); },
                              [&](Remark& each) { own.remarks.push_back(std::move(each)); },
                              [&](Doubt& each) { own.doubts.push_back(std::move(each)); },
                              [&](NextDue& each) { own.nextDues.push_back(std::move(each)); },
                              [&](Run& each) { own.runs.push_back(std::move(each)); },
                              [&](Outage& each) { outages_.push_back(each); },
                              [&](HolidayList& each) {
                                  shared_.add(std::move(each));
                                  holidays_ = shared_.holidayLists();
                              },
                              [&](Dashboard& each) { shared_.add(std::move(each)); },
                              [&](IncompleteInput& each) { shared_.add(std::move(each)); },
                              [&](Horizon& each) {
                                  hasHorizon_ = true;
                                  shared_.add(std::move(each));
                              },
                              [&](auto& /*other*/) { value.refuse("a history has no event of this type"); }},
                   event);
    }

    void endLane(const Value& value) {
        requireLane(value.at("lane").text(), value);
        LaneExcerpt lane = std::exchange(lane_, {});
        readLaneContext(value, lane);
        lane.outages = outages_;
        lane.events.holidays = holidays_;
        lane.events.runs.shrink_to_fit();
        for (const Declaration& declaration : lane.events.declarations)
            if (const auto source = sources_.find(declaration.source); source != sources_.end())
                lane.sources.insert(*source);
        lanes_.push_back(laneFromExcerpt(std::move(lane)));
        if (keeps_ == Keeps::LastInstant)
            lanes_.back() = laneFromExcerpt(
                excerptOf(*lanes_.back(), {.from = asOf_, .to = asOf_, .comparesRuns = false}));
    }

    Keeps keeps_;
    json::Document document_;
    std::size_t lineNumber_ = 0;
    Instant asOf_;
    bool hasHorizon_ = false;
    FleetBuilder shared_;
    std::vector<Outage> outages_;
    HolidayLists holidays_;
    Lane::Sources sources_;
    LaneExcerpt lane_;
    std::vector<LanePointer> lanes_;
};

ExcerptReader::ExcerptReader(Keeps keeps) : state_(std::make_unique<State>(keeps)) {}

ExcerptReader::~ExcerptReader() = default;

void ExcerptReader::read(std::string_view lines) {
    while (!lines.empty()) {
        const std::size_t end = std::min(lines.find('\n'), lines.size());
        state_->readLine(lines.substr(0, end));
        lines.remove_prefix(std::min(end + 1, lines.size()));
    }
}

Instant ExcerptReader::asOf() const {
    return state_->asOf();
}

Fleet ExcerptReader::finish() && {
    return state_->finish();
}

ExcerptWriter::ExcerptWriter(Instant from, Instant asOf) : from_(from), asOf_(asOf) {
    addLine(json::compact({{"type", "history"}, {"version", excerptVersion}, {"asOf", toJson(asOf)}}));
}

void ExcerptWriter::addLine(const std::string& line) {
    reader_.read(line);
    lines_.append(line) += '\n';
}

void ExcerptWriter::addShared(const Event& event) {
    addLine(eventLine(event));
}

/// Adds those that no earlier lane has needed.
void ExcerptWriter::addOutagesAndSources(const LaneExcerpt& lane) {
    for (const Outage& outage : lane.outages)
        if (outages_.emplace(outage.at, outage.until, outage.lost).second)
            addShared(outage);
    for (const auto& [id, source] : lane.sources)
        if (sources_.insert(id).second)
            addLine(json::compact(
                {{"type", "source"},
                 {"id", id},
                 {"states", json::arrayOf(statesOfSource(*source, from_, asOf_), sourceStateJson)}}));
}

/// Adds the lists that no earlier lane has needed, without the file and the person that gave them.
void ExcerptWriter::addHolidays(const LaneEvents& events) {
    std::set<std::string> names;
    for (const Declaration& each : events.declarations)
        std::ranges::copy(each.settings.schedule.timing().holidays, std::inserter(names, names.end()));
    for (const Overlay& each : events.overlays)
        std::ranges::copy(each.settings->values.holidays, std::inserter(names, names.end()));
    for (const std::string& name : names) {
        if (!holidayLists_.insert(name).second)
            continue;
        const std::vector<const HolidayList*> versions = events.holidays.versionsOf(name);
        for (const HolidayList* version : versions)
            if (version->at <= asOf_ || version == versions.front())
                addShared(HolidayList{name, version->at, version->days});
    }
}

void ExcerptWriter::addLane(LaneExcerpt lane) {
    addHolidays(lane.events);
    addOutagesAndSources(lane);
    const auto addAll = [&](auto& events) {
        for (auto& event : events)
            addLine(eventLine(std::move(event)));
    };
    addAll(lane.events.declarations);
    addAll(lane.events.overlays);
    addAll(lane.events.marks);
    addAll(lane.events.doubts);
    addAll(lane.events.nextDues);
    addAll(lane.events.runs);
    addAll(lane.events.remarks);
    addLine(json::compact(laneContextJson(lane)));
}

WrittenExcerpt ExcerptWriter::finish(std::vector<CarriedIncident> incidents) && {
    addShared(Horizon{from_, std::move(incidents)});
    return {std::move(lines_), std::move(reader_).finish()};
}

} // namespace stillgreen
