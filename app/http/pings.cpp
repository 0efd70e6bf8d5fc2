#include "app/http/pings.h"

#include "app/http/healthchecks_lanes.h"
#include "app/http/ping_event.h"
#include "app/runner/destination.h"
#include "core/base/text.h"
#include "core/json/sequence.h"

#include <fmt/format.h>

namespace stillgreen::web {
namespace {

Reply plain(unsigned status, std::string text) {
    Reply reply{status, std::move(text)};
    if (status / 100 == 2)
        reply.headers["Ping-Body-Limit"] = std::to_string(pingBodyBytes);
    return reply;
}

/// Answers the CORS preflight that a browser sends before some pings. It is not stored as a ping.
Reply preflightReply() {
    return {204,
            "",
            {{"Access-Control-Allow-Origin", "*"},
             {"Access-Control-Allow-Methods", "*"},
             {"Access-Control-Allow-Headers", "*"},
             {"Access-Control-Max-Age", "600"}}};
}

} // namespace

bool Pings::isPing(const Request& head) const {
    return !head.path.empty() &&
           (head.path.front() == "ping" || isUuid(head.path.front()) || keyring_.find(head.path.front()));
}

bool Pings::isEvents(const Request& head) const {
    return head.method == "POST" && head.path.size() == 3 && head.path[0] == "ping" &&
           head.path[2] == "events" && keyring_.find(head.path[1]);
}

Admission Pings::admit(const Request& head) const {
    if (head.method == "OPTIONS")
        return {preflightReply()};
    if (isEvents(head))
        return {.keptBytes = maxEventBytes, .isUrgent = true};
    return {.keptBytes = 4 * pingBodyBytes, .cutsBody = true, .isUrgent = true};
}

std::optional<std::vector<std::string>> Pings::keywordsFor(const Request& head) {
    const Result<Target> target = targetOf(head);
    if (!target || target->refusal)
        return std::nullopt;
    const Result<LanePointer> lane = current_.find(target->lane);
    if (!lane)
        return std::nullopt;
    return pingKeywordsOf((*lane)->settingsAt(clockNow()));
}

Reply Pings::answer(const Request& request) {
    const Result<Reply> reply = isEvents(request) ? takeEvents(request) : takePing(request);
    if (reply && reply->status / 100 == 2)
        listening_.notePing(true);
    if (reply)
        return *reply;
    if (const unsigned status = Reply::about(reply.error()).status; status < 500)
        return plain(status, describe(reply.error()));
    listening_.notePing(false);
    // The error's details would tell a job where the ledger is, so they are left out.
    return plain(503, "the ledger cannot be written");
}

Result<Reply> Pings::takeEvents(const Request& request) {
    const Instant now = clockNow();
    std::vector<Event> events;
    TextStream lines({"the body", request.body});
    TRY(catching([&] {
        json::forEachText(
            lines, nullptr,
            [&](const json::Value& value) {
                if (value.textAt("type") != nameOf(EventKind::Run))
                    value.refuse({ProblemCode::Forbidden, "the ping key can only report runs"});
                events.push_back(readEvent(value, now));
                std::get<Run>(events.back()).via = "post";
                attribute(events.back(), "");
            },
            [](Problem problem) { throw Refusal(std::move(problem)); });
    }));
    if (events.empty())
        return plain(400, "the body holds no run events");
    const auto key = keyring_.find(request.path[1]);
    for (const Event& event : events)
        if (!key || !TRY(key->covers(std::string(stillgreen::laneOf(event)), ledger_, now)))
            return plain(403, "this key may not report for " + inQuotes(stillgreen::laneOf(event)));
    const Run first = std::get<Run>(events.front());
    TRY(writer_.append(std::move(events), now));
    if (const auto scope = fromName<Briefing::Scope>(request.header(std::string(briefingHeader))))
        if (const Result<Briefing> briefing = Briefing::from(ledger_, first, *scope))
            return plain(200, "OK\n" + briefing->text());
    return plain(200, "OK");
}

Result<Pings::Target> Pings::targetOf(const Request& head) {
    const auto path = std::span(head.path).subspan(head.path.front() == "ping" ? 1 : 0);
    const auto key = path.size() >= 2 ? keyring_.find(path[0]) : nullptr;
    const std::size_t actionAt = key ? 2 : 1;
    if (path.empty() || path.size() > actionAt + 1 || (!key && !isUuid(path[0])))
        return Target{plain(404, "not found")};
    TRY(current_.catchUp());
    const std::string lane = key ? path[1] : TRY(uuids_.laneOf(path[0], current_.uuidRevision()));
    // A key's holder is not told which other lanes there are.
    if (key && !TRY(key->covers(lane, ledger_, clockNow())))
        return Target{plain(404, "not found")};
    const std::string action = path.size() > actionAt ? path[actionAt] : "";
    const bool isNew = !lane.empty() && !TRY(hasLane(lane));
    if (!isPingAction(action) || (isNew && !isSlug(lane)))
        return Target{plain(400, "invalid url format")};
    if (head.query.contains("rid") && !isUuid(head.parameter("rid")))
        return Target{plain(400, "invalid uuid format")};
    if (lane.empty() || (isNew && head.parameter("create") != "1"))
        return Target{plain(404, "not found")};
    return Target{.lane = lane, .action = action, .isNew = isNew};
}

Result<Reply> Pings::takePing(const Request& request) {
    const Instant now = clockNow();
    const Target target = TRY(targetOf(request));
    if (target.refusal)
        return *target.refusal;
    const LanePointer lane = TRY(current_.find(target.lane));
    Event ping = eventOfPing(target.lane, lane->settingsAt(now), target.action, request, now);

    std::vector<Event> events;
    if (const auto* run = std::get_if<Run>(&ping))
        events = TRY(consequencesOfPing(*run, *lane, ledger_));
    if (target.isNew)
        events.emplace_back(declarationOfNewCheck(target.lane, now));
    events.push_back(std::move(ping));
    TRY(writer_.append(std::move(events), now));

    Reply reply = target.isNew ? plain(201, "Created") : plain(200, "OK");
    reply.headers["Access-Control-Allow-Origin"] = "*";
    return reply;
}

Result<bool> Pings::hasLane(const std::string& lane) {
    if (const std::scoped_lock lock(remembering_); lanes_.contains(lane))
        return true;
    std::set<std::string> found = TRY(ledger_.laneIds(std::array{lane}));
    const std::scoped_lock lock(remembering_);
    lanes_.merge(found);
    return lanes_.contains(lane);
}

} // namespace stillgreen::web
