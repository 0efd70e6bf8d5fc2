#include "app/lanes/change_of_lanes.h"
#include "app/lanes/operations.h"

namespace stillgreen {
namespace {

template <Named Enum>
Result<Enum> outcomeIn(const ReportRun& request) {
    return parseChoice<Enum>(request.outcome).map_error([](Problem problem) {
        problem.code = ProblemCode::Usage;
        return atPath(std::move(problem), "OUTCOME");
    });
}

/// An operator may only close an open run as failed, and say nothing else of it.
Permission permissionToReport(const std::any& arguments) {
    const auto& request = std::any_cast<const ReportRun&>(arguments);
    const Run& run = request.run;
    const bool saysMore = run.startedAt || run.scheduledAt || request.validFor || !request.metrics.empty();
    const bool closes = request.outcome == nameOf(Outcome::Failed) && !request.isDashboard && !saysMore;
    return {closes ? Role::Operator : Role::Editor, std::set{Grant::Runs}};
}

Result<void> requireOpenRun(const Run& report, const Context& context) {
    const auto fleet =
        TRY(Workspace::of(context.ledger).fleet({context.now(), context.now(), {report.lane}}));
    const auto isClosedByReport = [&](const Run& run) {
        return !run.endedAt && run.id == report.id && run.host == report.host &&
               run.anchor() <= *report.endedAt;
    };
    if (std::ranges::any_of(fleet->lane(report.lane)->runs(), isClosedByReport))
        return {};
    return fail(ProblemCode::Forbidden,
                "an operator can only close an open run, and this lane has no such run",
                "Give its --run and --host as `stillgreen runs --outcome open` lists them.");
}

Result<ChangeOfLanes> reportRun(const ReportRun& request, const Context& context) {
    const Instant at = context.happenedAt(request.run.endedAt);
    if (request.isDashboard || fromName<Verdict>(request.outcome)) {
        const Verdict verdict = TRY(outcomeIn<Verdict>(request));
        const Dashboard dashboard{
            request.run.lane, verdict, at, {at + request.validFor.value_or(dashboardValidity)}};
        return recordEvent(context.ledger, dashboard, context.now()).map(changeOf);
    }
    Run run = request.run;
    run.endedAt = at;
    run.via = context.caller.via;
    run.outcome = TRY(outcomeIn<Outcome>(request));
    if (context.caller.isBelow(Role::Editor))
        TRY(requireOpenRun(run, context));
    if (request.validFor)
        run.validUntil = at + *request.validFor;
    for (const std::string& metric : request.metrics)
        if (const Result<void> added = addMetric(run.metrics, metric); !added)
            return fail(atPath(added.error(), "--metric"));
    return recordEvent(context.ledger, run, context.now()).map(changeOf);
}

} // namespace

Operation ReportRun::operation() {
    const Accessor run(&ReportRun::run);
    return {
        .name = "report",
        .summary = "Record a finished run, or a dashboard's verdict.",
        .example = "stillgreen report backup success --at 2026-07-28T02:04:00Z\n"
                   "stillgreen report --dashboard status-page healthy --valid-for 15m",
        .parameters = {{run.part(&Run::lane),
                        "LANE",
                        "",
                        "The lane's id, or the dashboard's name.",
                        {"lane", "The lane's id."},
                        Presence::Required},
                       {&ReportRun::outcome,
                        "OUTCOME",
                        "",
                        "success, failed, preserved_local or skipped; of a dashboard, healthy or attention.",
                        {"outcome", "preserved_local is finished but not published.", false,
                         allNames<Outcome>},
                        Presence::Required},
                       {run.part(&Run::endedAt),
                        "--at",
                        "TIME",
                        "When the run ended, or the dashboard was observed. By default, now.",
                        {"endedAt", "By default, now."}},
                       {&ReportRun::isDashboard, "--dashboard", "", "LANE names a dashboard."},
                       {&ReportRun::validFor, "--valid-for", "DURATION",
                        "How long it vouches. For a dashboard, 15m by default."},
                       {run.part(&Run::id),
                        "--run",
                        "ID",
                        "The run that this closes.",
                        {"run", "The run's own id, so that a repeat is one run."}},
                       {run.part(&Run::startedAt),
                        "--started-at",
                        "TIME",
                        "When the run started.",
                        {"startedAt", "In RFC 3339."}},
                       {run.part(&Run::scheduledAt), "--scheduled-at", "TIME",
                        "The due time that it was for, if it is a re-run."},
                       {between(0, 255, run.part(&Run::exitCode)), "--exit-code", "N", "Its exit status."},
                       // A server's caller may run where exit statuses are wider than a shell's.
                       {run.part(&Run::exitCode), "", "", "Its exit status.", {"exitCode"}},
                       {&ReportRun::metrics,
                        "--metric",
                        "NAME=NUMBER",
                        "Something that it measured, as rows=120. May be repeated.",
                        {"metrics", "What it measured, each as rows=120."}},
                       {run.part(&Run::host), "--host", "NAME", "Where it ran.", {"host"}},
                       {run.part(&Run::summary), "--summary", "TEXT", "A sentence about it.", {"summary"}},
                       {run.part(&Run::url), "--url", "URL", "Where its log is.", {"url"}}},
        .run = answeredBy(reportRun, showChange),
        .reach = {Place::Server, Role::Editor, permissionToReport},
        .endpoint = {.name = "report_run",
                     .route = "POST /v1/runs",
                     .access = Endpoint::Access::Writes,
                     .description =
                         "Record how a run of a lane ended. People will see that an agent reported it.",
                     .grant = Grant::Runs}};
}

} // namespace stillgreen
