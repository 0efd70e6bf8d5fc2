#include "app/lanes/lane_details.h"

#include "app/lanes/fitting_schedule.h"
#include "app/lanes/lanes_file.h"
#include "app/present/cautions.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::size_t recentRunsShown = 10;
constexpr std::size_t dueTimesShown = 3;

std::vector<LaneDetails::Setting> settingsWithOrigins(const Lane& lane, Instant asOf) {
    const SettingsPatch::Keys overlaid = lane.overlayAt(asOf).given;
    const Declaration* declared = declarationAt(lane, asOf);
    SettingsPatch shown = patchOf(lane.settingsAt(asOf));
    const SettingsPatch::Keys changed = differencesBetween(shown.values, {});
    shown.given.insert({"grace", "maxRuntime", "early"});
    const Json values = toJson(shown);

    std::vector<LaneDetails::Setting> settings;
    for (const auto& [key, value] : values.items()) {
        LaneDetails::Setting& setting =
            settings.emplace_back(LaneDetails::Setting{key, value.dump(), "default"});
        if (overlaid.contains(key)) {
            setting.origin = "set";
            for (const Overlay& overlay : lane.overlays())
                if (overlay.at <= asOf && overlay.settings->given.contains(key))
                    setting.at = overlay.at;
            continue;
        }
        if (declared == nullptr || (!changed.contains(key) && std::ranges::count(declared->chosen, key) == 0))
            continue;
        setting.origin = declared->managedBy.empty() ? "declared" : "lanes file";
        if (!declared->system.empty())
            setting.origin = "import";
        setting.by = declared->system + declared->managedBy;
        if (declared->at > distantPast)
            setting.at = declared->at;
    }
    return settings;
}

/// The verdict of the lane `id`, or null if that lane does not exist at the instant judged.
const LaneVerdict* neighbour(const LaneDetails& details, const std::string& id) {
    const Lane* lane = details.status.assessment.fleet->lane(id);
    return lane != nullptr ? details.status.assessment.lane(lane->id()) : nullptr;
}

Page detailsPage(const LaneDetails& details) {
    const LaneVerdict& verdict = details.verdict;
    const Lane& lane = *verdict.lane;
    const Times& times = details.status.times;
    const auto addTable = [](Page& page, std::string heading, Page::Table table) {
        if (!table.rows.empty())
            page.heading(std::move(heading)).table(std::move(table));
    };

    Page page;
    const std::string& label = lane.labelAt(times.asOf);
    page.heading(label == lane.id() ? label : label + inParentheses(lane.id()))
        .paragraph({stateLine(verdict.reason).add(": " + laneDetail(verdict, times)),
                    laneSummary(verdict),
                    {"As of " + times.full(times.asOf), Tone::Muted}})
        .bullets("Cautions", messagesOf(cautionsFor(verdict, times)));
    if (!details.scheduleOffer.empty())
        page.paragraph({"This schedule fits its recent runs, and would show a missed one sooner:",
                        "  " + details.scheduleOffer});

    Page::Table reading;
    for (const EvidenceLink& link : linksOf(details.advice, times))
        reading.rows.push_back(
            {fmt::format("  {}", link.kind), Line(link.title).add(inParentheses(link.detail), link.tone)});
    addTable(page, "What to read", std::move(reading));

    Page::Table hosts;
    for (const auto& [host, reason] : verdict.hosts)
        hosts.rows.push_back({fmt::format("  {}", host), stateLine(reason), reasonInWords(reason)});
    addTable(page, "Hosts", std::move(hosts));

    Page::Table settings;
    for (const auto& [key, json, origin, by, at] : details.settings)
        settings.rows.push_back(
            {"  " + key,
             settingInWords(Json::parse(json)),
             {origin + withPrefix(" ", by) + withPrefix(", ", times.briefIfAny(at)), Tone::Muted}});
    if (!lane.formerIds().empty())
        settings.rows.push_back({"  former ids", listed(lane.formerIds()), ""});
    addTable(page, "Settings", std::move(settings));

    for (const auto& [heading, ids] :
         {std::pair{"Needs", &lane.settingsAt(times.asOf).needs}, {"Needed by", &details.neededBy}}) {
        Page::Table table;
        for (const std::string& id : *ids) {
            if (const LaneVerdict* other = neighbour(details, id))
                table.rows.push_back({"  " + id, stateLine(other->reason), laneDetail(*other, times)});
            else
                table.rows.push_back({"  " + id, {"absent", Tone::Warning}, ""});
        }
        addTable(page, heading, std::move(table));
    }

    Page::Table due;
    for (const Instant at : details.dueTimes)
        due.rows.push_back({"  " + times.full(at), {"in " + lengthInWords(at - times.asOf), Tone::Muted}});
    addTable(page, "Next due", std::move(due));
    addTable(page, "Recent runs", runTable(details.runs, false));
    return page;
}

Json detailsJson(const LaneDetails& details) {
    const Lane& lane = *details.verdict.lane;
    const Times& times = details.status.times;
    Json settings = Json::object();
    for (const auto& [key, json, origin, by, at] : details.settings)
        settings[key] = {
            {"value", Json::parse(json)}, {"origin", origin}, {"by", textOrNull(by)}, {"at", toJson(at)}};
    const auto neighbourJson = [&](const std::string& id) -> Json {
        if (const LaneVerdict* other = neighbour(details, id))
            return {{"id", id}, {"state", nameOf(other->state())}, {"reason", nameOf(other->reason)}};
        return {{"id", id}, {"state", nullptr}, {"reason", nullptr}};
    };
    Json result = laneJson(details.verdict, times);
    result.update({{"asOf", toJson(times.asOf)},
                   {"summary", laneSummary(details.verdict)},
                   {"cautions", messagesOf(cautionsFor(details.verdict, times))},
                   {"formerIds", std::vector(lane.formerIds().begin(), lane.formerIds().end())},
                   {"settings", std::move(settings)},
                   {"needs", json::arrayOf(lane.settingsAt(times.asOf).needs, neighbourJson)},
                   {"neededBy", json::arrayOf(details.neededBy, neighbourJson)},
                   {"dueTimes", json::arrayOf(details.dueTimes)},
                   {"scheduleOffer", textOrNull(details.scheduleOffer)},
                   {"runs", runsJson(details.runs)}});
    result.update(toJson(details.advice, times.asOf));
    return result;
}

} // namespace

Result<LaneDetails> detailsOf(const Workspace& workspace, const StatusQuery& query) {
    const Instant asOf = workspace.instant(query.asOf, query.now);
    const std::string& id = query.lanes.front();
    auto fleet = TRY(workspace.fleet(
        {.from = asOf, .to = asOf, .lanes = {id}, .withInputs = true, .listing = {recentRunsShown}}));
    const RunPage runs = newestRunsOf(fleet, *fleet->lane(id), recentRunsShown, {asOf, query.zone});
    const std::optional<Timing> fitting = scheduleThatFits(judge(*fleet->lane(id), asOf), asOf, query.zone);
    if (const Ledger* ledger = workspace.ledger()) {
        std::vector<std::string> readers = TRY(ledger->lanesNeeding(query.lanes, false));
        if (!readers.empty()) {
            readers.push_back(id);
            fleet = TRY(
                workspace.fleet({.from = asOf, .to = asOf, .lanes = std::move(readers), .withInputs = true}));
        }
    }
    const Lane& lane = *fleet->lane(id);
    if (!lane.existsAt(asOf))
        return fail(ProblemCode::UnknownLane,
                    fmt::format("the lane {} was retired, or not yet declared, at {}", inQuotes(id),
                                formatInstant(asOf)),
                    "`stillgreen runs` still lists its runs.");

    LaneDetails details{statusOf(workspace, assess(fleet, asOf), query.now, query.zone), judge(lane, asOf),
                        settingsWithOrigins(lane, asOf)};
    details.runs = runs;
    if (fitting)
        details.scheduleOffer = commandToSet(lane.id(), *fitting);
    for (const LaneVerdict& other : details.status.assessment.lanes)
        if (const std::vector<std::string>& needs = other.lane->settingsAt(asOf).needs;
            lane.isAmong({needs.begin(), needs.end()}))
            details.neededBy.push_back(other.lane->id());
    for (Instant due = details.verdict.nextDueAt.value_or(never);
         due < never && details.dueTimes.size() < dueTimesShown;
         due = lane.settingsAt(asOf).schedule.after(due, due))
        details.dueTimes.push_back(due);
    return details;
}

Report report(const LaneDetails& details) {
    return {[&] { return detailsPage(details); }, [&] { return detailsJson(details); }};
}

} // namespace stillgreen
