#include "app/lanes/listing.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/triage.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

namespace stillgreen {
namespace {

/// Where a lane comes from: the source that polls it, else the system that it was imported from, else empty.
std::string_view originOf(const Lane& lane, Instant asOf) {
    if (const std::string_view source = lane.sourceIdAt(asOf); !source.empty())
        return source;
    return lane.declarations().empty() ? std::string_view() : lane.declarations().back().system;
}

/// The title of each lane's group when grouping by cause, in the order of `assessment.lanes`.
std::vector<std::string> causeTitles(const Status& status) {
    const std::vector<LaneVerdict>& verdicts = status.assessment.lanes;
    std::vector<std::string> titles(verdicts.size(), "Not in trouble");
    const IncidentList noIncidents;
    for (const CommonCause& cause : triageOf(status, noIncidents, std::nullopt).causes) {
        const Concern& lead = cause.concerns.front();
        std::string title = "On their own: " + std::string(reasonInWords(lead.verdict->reason));
        if (cause.kind == CommonCause::Kind::Upstream)
            title = "Caused by " + lead.lane().labelAt(status.times.asOf);
        else if (cause.kind == CommonCause::Kind::SameError)
            title = "The same error: " + cause.error;
        else if (cause.kind == CommonCause::Kind::Outage)
            title = "Caused by an outage of the server";
        else if (lead.stage == Concern::Stage::Paused)
            title = "Paused in trouble";
        for (const Concern& concern : cause.concerns)
            titles[concern.verdict - verdicts.data()] = title;
    }
    return titles;
}

std::vector<std::string> groupTitlesOf(const Lane& lane, Grouping grouping, Instant asOf) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    if (grouping == Grouping::Tag)
        return settings.tags.empty() ? std::vector<std::string>{"No tag"} : settings.tags;
    if (grouping == Grouping::Owner)
        return {textOr(settings.owner, "No owner")};
    return {textOr(originOf(lane, asOf), "Reported directly")};
}

bool runsOnAnyOf(const std::vector<std::string>& patterns, const LaneVerdict& verdict, Instant asOf) {
    constexpr std::size_t recentRuns = 200;
    const std::span<const Run> runs = verdict.lane->runsAnchoredIn({distantPast, asOf + tick});
    const std::vector<std::string>& expected = verdict.lane->settingsAt(asOf).hosts.names;
    std::set<std::string_view> hosts(expected.begin(), expected.end());
    for (const HostVerdict& each : verdict.hosts)
        hosts.insert(each.host);
    for (const Run& run : runs.last(std::min(runs.size(), recentRuns)))
        hosts.insert(run.host);
    const LaneSelector byName{patterns};
    const LaneSettings none;
    return std::ranges::any_of(hosts, [&](std::string_view host) {
        return !host.empty() && byName.matches(std::string(host), none);
    });
}

/// The places in a list of lanes, from the top.
enum class Rank { NotDone, InDoubt, PausedInTrouble, Healthy, Other };

Rank rankOf(const LaneVerdict& verdict, Instant asOf) {
    if (isTrouble(verdict.state()))
        return toneOf(verdict.reason) == Tone::Bad ? Rank::NotDone : Rank::InDoubt;
    if (isPausedInTrouble(verdict, asOf))
        return Rank::PausedInTrouble;
    return verdict.state() == LaneState::Healthy ? Rank::Healthy : Rank::Other;
}

} // namespace

LaneFilter LaneFilter::parse(std::string_view text) {
    LaneFilter filter;
    const std::map<std::string_view, std::vector<std::string>*> lists{{"tag", &filter.selector.tags},
                                                                      {"owner", &filter.selector.owners},
                                                                      {"lane", &filter.selector.lanes},
                                                                      {"source", &filter.sources},
                                                                      {"host", &filter.hosts}};
    std::istringstream stream{std::string(text)};
    for (std::string word; stream >> std::quoted(word);) {
        const std::size_t colon = word.find(':');
        const auto list = lists.find(word.substr(0, colon));
        if (colon == std::string::npos || list == lists.end()) {
            if (isLanePattern(word))
                filter.selector.lanes.push_back(word);
            else
                filter.words.push_back(asciiLower(word));
            continue;
        }
        std::string value = word.substr(colon + 1);
        if (value.starts_with('"')) {
            stream.clear();
            stream.seekg(-static_cast<std::streamoff>(value.size()), std::ios::cur);
            stream >> std::quoted(value);
        }
        if (!value.empty())
            list->second->push_back(std::move(value));
    }
    return filter;
}

bool LaneFilter::picks(const LaneVerdict& verdict, Instant asOf) const {
    if (onlyProblems && !isTrouble(verdict.state()) && !isPausedInTrouble(verdict, asOf))
        return false;
    if (isOnlyOfState())
        return true;
    const Lane& lane = *verdict.lane;
    const LaneSettings& settings = lane.settingsAt(asOf);
    const auto isItsOrigin = [origin = originOf(lane, asOf)](const std::string& name) {
        return origin == name || origin.substr(origin.find('/') + 1) == name;
    };
    if (!selector.matches(lane.id(), settings) ||
        (!sources.empty() && std::ranges::none_of(sources, isItsOrigin)))
        return false;
    if (!hosts.empty() && !runsOnAnyOf(hosts, verdict, asOf))
        return false;
    const std::string text = asciiLower(
        fmt::format("{}\n{}\n{}\n{}\n{}\n{}", lane.id(), settings.label, settings.owner,
                    reasonInWords(verdict), stateInWords(verdict.state()), fmt::join(settings.tags, "\n")));
    return std::ranges::all_of(words, [&](const std::string& word) { return contains(text, word); });
}

std::vector<LaneGroup> listLanes(const Status& status, const LaneFilter& filter, Grouping grouping) {
    const Assessment& assessment = status.assessment;
    // Before a replay's evidence begins no state is known, so the order must not suggest one.
    const bool isKnown = status.isKnown();
    std::map<Rank, std::vector<const LaneVerdict*>> byRank;
    for (const LaneVerdict& verdict : assessment.lanes)
        if (filter.picks(verdict, assessment.asOf))
            byRank[isKnown ? rankOf(verdict, assessment.asOf) : Rank::Other].push_back(&verdict);

    std::vector<std::string> causes;
    if (grouping == Grouping::Cause)
        causes =
            isKnown ? causeTitles(status) : std::vector<std::string>(assessment.lanes.size(), "Not known");
    std::map<std::string, LaneGroup> byTitle;
    for (const auto& ranked : byRank) {
        const Rank rank = ranked.first;
        for (const LaneVerdict* verdict : ranked.second) {
            const auto join = [&](const std::string& title) {
                LaneGroup& group = byTitle[title];
                group.lanes.push_back(verdict);
                if (rank < Rank::PausedInTrouble)
                    ++group.inTrouble;
                if (rank == Rank::PausedInTrouble)
                    ++group.pausedInTrouble;
            };
            if (grouping == Grouping::None)
                join({});
            else if (grouping == Grouping::Cause)
                join(causes[verdict - assessment.lanes.data()]);
            else
                std::ranges::for_each(groupTitlesOf(*verdict->lane, grouping, assessment.asOf), join);
        }
    }

    std::vector<LaneGroup> groups;
    for (auto& [title, group] : byTitle) {
        group.title = title;
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater(), [](const LaneGroup& group) {
        return std::pair(group.inTrouble > 0, group.inTrouble == 0 && group.pausedInTrouble > 0);
    });
    return groups;
}

} // namespace stillgreen
