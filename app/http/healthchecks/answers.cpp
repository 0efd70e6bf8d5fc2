#include "app/http/healthchecks/answers.h"

#include "app/http/healthchecks/fields.h"
#include "core/base/secrets.h"
#include "core/reconcile/history.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace stillgreen::web::healthchecks {
namespace {

/// The instant as Python writes it, with an offset in place of the `Z`.
std::string isoTime(Instant instant) {
    std::string text = formatInstant(instant);
    return text.replace(text.size() - 1, 1, "+00:00");
}

Json isoSecond(std::optional<Instant> instant) {
    return instant ? Json(isoTime(std::chrono::floor<std::chrono::seconds>(*instant))) : Json();
}

/// Healthchecks has no word for "not known", so a success that a gap puts in doubt is `down`.
std::string_view statusWord(const Fleet& fleet, const LaneVerdict& verdict, Instant asOf) {
    if (verdict.reason == Reason::Paused)
        return "paused";
    if (verdict.reason == Reason::New)
        return "new";
    if (verdict.reason != Reason::Succeeded || verdict.isInDoubt() || fleet.hasSkippedRowsAt(asOf))
        return "down";
    return "up";
}

/// When a healthy lane's grace begins. It lies in the past while the lane is late.
std::optional<Instant> nextPingOf(const LaneVerdict& verdict, Instant now) {
    const bool turnsLate = verdict.next == Reason::Missed || verdict.next == Reason::Unobserved;
    if (turnsLate && verdict.holdsUntil < never)
        return verdict.holdsUntil - verdict.lane->settingsAt(now).grace;
    return verdict.nextDueAt;
}

std::string_view typeOf(const Ping& ping) {
    if (ping.isStart)
        return "start";
    return ping.run->outcome == Outcome::Success ? "success" : "fail";
}

} // namespace

Json checkJson(const Fleet& fleet, const Lane& lane, int version, Instant now) {
    const LaneVerdict verdict = judge(lane, now);
    std::string_view status = statusWord(fleet, verdict, now);
    const std::optional<Instant> nextPing = status == "up" ? nextPingOf(verdict, now) : std::nullopt;
    if (nextPing && *nextPing <= now)
        status = "grace";
    if (version == 1 && verdict.running() && status != "down" && status != "paused")
        status = "started";
    const auto results = lane.resultsBy(now);

    Json check = fieldsOf(lane.id(), WrittenSettings::of(lane.settingsAt(now)));
    if (!check.contains("schedule"))
        check.erase("tz");
    check.update(Json{{"subject", ""},
                      {"subject_fail", ""},
                      {"filter_subject", false},
                      {"filter_body", false},
                      {"n_pings", pingsOf(lane, now).size()},
                      {"status", status},
                      {"started", verdict.running()},
                      {"last_ping", isoSecond(results.empty() ? std::nullopt : results.back()->endedAt)},
                      {"next_ping", isoSecond(nextPing)}});
    if (!results.empty() && results.back()->startedAt)
        check["last_duration"] = results.back()->length() / std::chrono::seconds(1);
    return check;
}

std::string uniqueKeyOf(const Lane& lane) {
    return sha256(lane.firstId()).substr(0, 40);
}

std::string_view Ping::body() const {
    return isStart && run->endedAt && !run->isSkipped() ? std::string_view() : run->output;
}

std::vector<Ping> pingsOf(const Lane& lane, Instant now) {
    std::vector<Ping> pings;
    for (const Run& run : lane.runsAnchoredIn({distantPast, now + tick})) {
        if (run.startedAt)
            pings.push_back({&run, *run.startedAt, true});
        if (run.isResultAt(now))
            pings.push_back({&run, *run.endedAt, false});
    }
    std::ranges::stable_sort(pings, {}, &Ping::at);
    return pings;
}

Json pingsJson(std::span<const Ping> pings, std::string_view checkUrl) {
    constexpr std::size_t mostShown = 100;
    Json list = Json::array();
    for (std::size_t number = pings.size(); number > 0 && list.size() < mostShown; --number) {
        const Ping& ping = pings[number - 1];
        const std::string bodyUrl =
            ping.body().empty() ? "" : fmt::format("{}/pings/{}/body", checkUrl, number);
        // The ledger keeps no ping's scheme, method or user agent.
        list.push_back({{"type", typeOf(ping)},
                        {"date", isoTime(ping.at)},
                        {"n", number},
                        {"scheme", ""},
                        {"remote_addr", ping.run->host},
                        {"method", ""},
                        {"ua", ""},
                        {"rid", textOrNull(ping.run->id)},
                        {"body_url", textOrNull(bodyUrl)}});
        if (!ping.isStart && ping.run->startedAt)
            list.back()["duration"] = std::chrono::duration<double>(ping.run->length()).count();
    }
    return {{"pings", std::move(list)}};
}

Json flipsJson(const Fleet& fleet, const Lane& lane, Span span, Instant now) {
    const Instant from = std::min(now, std::max(fleet.horizon, lane.eventAfter(distantPast)));
    const History history = historyOf(fleet, from, now, std::array{lane.id()});
    LaneJudge laneJudge(lane);
    std::string_view before = "new";
    Json flips = Json::array();
    for (const LaneHistory& own : history.lanes) {
        for (const LaneChange& change : own.changes) {
            if (!change.reason)
                continue;
            const std::string_view status = statusWord(fleet, laneJudge.at(change.at), change.at);
            // The status at the horizon began at some earlier time, which is no longer known.
            if (std::exchange(before, status) != status && change.at > fleet.horizon &&
                span.contains(change.at))
                flips.push_back({{"timestamp", isoSecond(change.at)}, {"up", status == "up" ? 1 : 0}});
        }
    }
    std::reverse(flips.begin(), flips.end());
    return {{"flips", std::move(flips)}};
}

} // namespace stillgreen::web::healthchecks
