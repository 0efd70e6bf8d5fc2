#include "app/runner/report_runs.h"

#include "app/operation/recording.h"
#include "app/present/phrases.h"
#include "core/base/transformed.h"
#include "core/events/event_kinds.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Result<Event> readReportedRun(const std::string& line, const Context& context) {
    json::Document document;
    TRY(document.parsePart(line));
    Event event = TRY(catching([&] { return readEvent(document.root(), context.now()); }));
    auto* run = std::get_if<Run>(&event);
    if (run == nullptr)
        return fail(ProblemCode::Forbidden, "a job can only report runs");
    run->via = textOr(context.caller.via, "post");
    attribute(event, "");
    return event;
}

Result<Json> storeReportedRuns(const ReportRuns& request, const Context& context) {
    std::vector<Event> events;
    for (const std::string& line : request.runs)
        events.push_back(TRY(readReportedRun(line, context)));
    const Appended appended = TRY(context.ledger.append(events, context.now()));
    Json confirmation{{"hints", transformed(appended.undeclaredLanes, undeclaredLaneHint)}};
    if (request.wanted == Briefing::Scope::Nothing || events.empty())
        return confirmation;
    if (const auto briefing = Briefing::from(context.ledger, std::get<Run>(events.front()), request.wanted))
        confirmation.update(Json::parse(briefing->text()));
    return confirmation;
}

Reply showConfirmation(const Json& confirmation) {
    return {{.json = [&] { return confirmation; }}};
}

} // namespace

Operation ReportRuns::operation() {
    return {.parameters = {{.argument = &ReportRuns::runs, .json = {"runs"}},
                           {.argument = &ReportRuns::wanted, .json = {"briefing"}}},
            .run = answeredBy(storeReportedRuns, showConfirmation),
            .reach = onServer(Role::Editor),
            .keepsAuthors = true,
            .endpoint = {.name = "report_runs", .access = Endpoint::Access::Writes, .grant = Grant::Runs}};
}

std::vector<std::string> hintsIn(std::string_view confirmation) {
    json::Document document;
    if (!document.parsePart(confirmation))
        return {};
    const json::Value root = document.root();
    return catching([&] { return root.at("hints").list(&json::Value::string); })
        .value_or(std::vector<std::string>());
}

} // namespace stillgreen
