#include "app/cli/command.h"

namespace stillgreen::cli {
namespace {

Result<int> reportDashboard(const Call& call, Instant at) {
    const Verdict verdict = TRY(call.choice("OUTCOME", Verdict::Attention));
    const Duration validFor = TRY(call.duration("--valid-for")).value_or(dashboardValidity);
    return call.record(Dashboard{call.text("LANE"), verdict, at, {at + validFor}});
}

Result<int> run(const Call& call) {
    const Instant at = TRY(call.happenedAt());
    if (call.has("--dashboard") || fromName<Verdict>(call.text("OUTCOME")))
        return reportDashboard(call, at);

    Run report{.lane = call.text("LANE"),
               .id = call.text("--run"),
               .endedAt = at,
               .url = call.text("--url"),
               .summary = call.text("--summary")};
    report.outcome = TRY(call.choice("OUTCOME", Outcome::Failed));
    report.startedAt = TRY(call.instant("--started-at"));
    report.scheduledAt = TRY(call.instant("--scheduled-at"));
    report.exitCode = TRY(call.integer("--exit-code", 0, 255));
    if (const auto validFor = TRY(call.duration("--valid-for")))
        report.validUntil = at + *validFor;
    return call.record(report);
}

} // namespace

Command reportCommand() {
    return {
        .name = "report",
        .summary = "Record a finished run, or a dashboard's verdict.",
        .example = "stillgreen report backup success --at 2026-07-28T02:04:00Z\n"
                   "stillgreen report --dashboard status-page healthy --valid-for 15m",
        .options = {{"LANE", "", "The lane's id, or the dashboard's name.", Option::Count::Required},
                    {"OUTCOME", "",
                     "success, failed, preserved_local or skipped; of a dashboard, healthy or attention.",
                     Option::Count::Required},
                    {"--at", "TIME", "When the run ended, or the dashboard was observed. By default, now."},
                    {"--dashboard", "", "LANE names a dashboard."},
                    {"--valid-for", "DURATION", "How long it vouches. For a dashboard, 15m by default."},
                    {"--run", "ID", "The run that this closes."},
                    {"--started-at", "TIME", "When the run started."},
                    {"--scheduled-at", "TIME", "The due time that it was for, if it is a re-run."},
                    {"--exit-code", "N", "Its exit status."},
                    {"--summary", "TEXT", "A sentence about it."},
                    {"--url", "URL", "Where its log is."}},
        .run = run};
}

} // namespace stillgreen::cli
