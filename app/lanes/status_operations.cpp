#include "app/lanes/operations.h"
#include "app/lanes/watcher.h"
#include "app/present/cautions.h"
#include "app/present/evidence_chain.h"
#include "app/present/history.h"
#include "app/present/lane_words.h"
#include "core/json/array.h"
#include "core/process/child.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

struct GetStatus {
    std::vector<std::string> files;
    LaneSelector selector;
    bool problemsOnly = false;
};

Result<Status> getStatus(const GetStatus& request, const Context& context) {
    const LaneSelection selection = TRY(selectFrom(request.selector, context, request.files));
    return context.follower != nullptr ? statusOf(*context.follower, selection.query) : selection.status();
}

Reply showStatus(const Status& status, const GetStatus& request, const Options& options) {
    return {report(status, {request.problemsOnly, options.isOnTerminal}),
            exitStatusOf(status.assessment.standing)};
}

Operation statusOperation() {
    return {
        .name = "status",
        .summary = "Show the naive answer beside the governed one, and why.",
        .details =
            "Exits 0 if every due lane is healthy, 1 if one needs attention, and 3 if no job is due or "
            "the evidence is incomplete.",
        .example = "stillgreen status\nstillgreen status snapshot.json --as-of "
                   "2026-07-28T08:20:00Z\nkubectl get cronjobs,jobs -A -o json | stillgreen status -",
        .parameters = withReadingFlags(withSelectors(
            &GetStatus::selector, {evidenceFiles(&GetStatus::files),
                                   {&GetStatus::problemsOnly,
                                    "--problems",
                                    "",
                                    "List only the lanes in trouble. The answer is still that of all.",
                                    {"problems"}},
                                   limitKey(),
                                   asOfKey()})),
        .run = answeredBy(getStatus, showStatus),
        .reach = onServer(Role::Viewer),
        .extraFormats = {Format::Csv},
        .endpoint = {
            .name = "get_status",
            .route = "GET /v1/status",
            .access = Endpoint::Access::Lanes,
            .description =
                "Each lane's state, trouble first, with the reasons and cautions. It is long, so begin with "
                "get_summary, and narrow this with selectors, `problems` or `limit`. Go by `standing`.",
            .list = "lanes"}};
}

struct GetSummary {
    LaneSelector selector;
};

Result<Status> getSummary(const GetSummary& request, const Context& context) {
    return statusOf(*context.follower, TRY(selectFrom(request.selector, context)).query, lanesInSummary);
}

Reply showSummary(const Status& status) {
    return {{.json = [&] { return summaryJson(status); }}};
}

Operation summaryOperation() {
    return {.parameters = withSelectors(&GetSummary::selector, {asOfKey()}),
            .run = answeredBy(getSummary, showSummary),
            .reach = onServer(Role::Viewer),
            .endpoint = {"get_summary", "GET /v1/summary", Endpoint::Access::Lanes,
                         "Is it still green? Call this first: it is short for any fleet. Go by `standing`: "
                         "healthy, attention, or unverified when nothing vouches. `naiveVerdict` is only "
                         "what the dashboard says."}};
}

Json explanationOf(const LaneVerdict& verdict, const RecordSet& records, const Times& times) {
    const EvidenceChain chain = chainFor(verdict, records, times);
    const auto linkJson = [](const EvidenceLink& link) -> Json {
        return {{"kind", link.kind},
                {"title", link.title},
                {"detail", link.detail},
                {"recordId", textOrNull(link.subject.kind == Subject::Kind::Record ? link.subject.id : "")},
                {"url", textOrNull(link.url)}};
    };
    Json result = laneJson(verdict, times);
    result.update({{"summary", laneSummary(verdict)},
                   {"cautions", messagesOf(cautionsFor(verdict, times))},
                   {"evidence", json::arrayOf(chain.links, linkJson)},
                   {"output", textOrNull(chain.text)}});
    return result;
}

struct ExplainLane {
    std::string lane;
};

struct LaneExplanation {
    Status status; ///< It has the one lane.
    std::shared_ptr<const RecordSet> records;
};

Result<LaneExplanation> explainLane(const ExplainLane& request, const Context& context) {
    const Workspace workspace = TRY(context.workspace());
    Status status = TRY(statusOf(workspace, statusQueryOf(context, {request.lane})));
    if (status.assessment.lanes.empty())
        return fail({ProblemCode::UnknownLane,
                     "that lane was retired, or not yet declared, at " + formatInstant(status.times.asOf),
                     {.path = "lane"}});
    auto records = TRY(workspace.records());
    return LaneExplanation{std::move(status), std::move(records)};
}

Report report(const LaneExplanation& explanation) {
    const Status& status = explanation.status;
    return {.json =
                [&] {
                    return explanationOf(status.assessment.lanes.front(), *explanation.records, status.times);
                },
            .asOf = status.times.asOf};
}

Operation explainLaneOperation() {
    return {
        .parameters = {{&ExplainLane::lane,
                        "",
                        "",
                        "The lane's id, as get_status gives it.",
                        {"lane"},
                        Presence::Required},
                       asOfKey()},
        .run = answeredBy(explainLane),
        .reach = onServer(Role::Viewer),
        .endpoint = {
            .name = "explain_lane",
            .route = "GET /v1/lanes/{lane}",
            .access = Endpoint::Access::Lanes,
            .description =
                "Why one lane is in its state: its schedule, the run that decides it, and that run's output.",
            .untrusted = "output and evidence"}};
}

Result<History> getHistory(const LanesOverTime& request, const Context& context) {
    const LaneSelection selection = TRY(request.selection(context));
    return historyOf(selection.workspace, request.from, selection.query);
}

Reply showHistory(const History& history, const LanesOverTime& request, const Options& options) {
    return {report(history, options.zone()), exitFine, noteIfPruned(request.from, history.from)};
}

Operation historyOperation() {
    return {
        .name = "history",
        .summary = "Show each lane's changes, and when the naive answer was falsely green.",
        .example = "stillgreen history --from 2026-07-01T00:00Z --lane backup",
        .parameters = withReadingFlags(withSelectors(
            &LanesOverTime::selector,
            {evidenceFiles(&LanesOverTime::files),
             {&LanesOverTime::from, "--from", "TIME", "By default, the beginning."},
             {&LanesOverTime::to, "--to", "TIME", "By default, the instant that `status` would judge."}})),
        .run = answeredBy(getHistory, showHistory),
        .reach = onServer(Role::Viewer),
        .extraFormats = {Format::Csv}};
}

/// A hook that fails is reported, and the watch goes on.
void runHook(Terminal& terminal, const std::string& command, const std::string& input) {
    const Result<process::Finished> hook = process::run(process::shell(command), {.input = input});
    if (!hook)
        terminal.note(describe(hook.error()));
    else if (hook->exit.status != 0)
        terminal.note("the --exec command failed: " + command);
}

struct Watch {
    LaneSelector selector;
    std::string hook;
};

Result<int> watch(const Watch& request, const Context& context, Terminal& terminal) {
    const bool isJson = context.options.format == Format::Json;
    // With --json, nothing else may reach standard output.
    const std::string hook = (isJson ? "exec >&2; " : "") + request.hook;

    Watcher watcher(context.ledger, request.selector, context.zone());
    for (bool first = true;; first = false) {
        for (const Transition& transition : watcher.look(clockNow())) {
            if (first && !transition.after)
                return fail(transition.after.error());
            const Report change = report(transition);
            const std::string line = json::compact(change.json()) + '\n';
            TRY(terminal.show({isJson ? documentOf(line) : change}));
            if (!first && !request.hook.empty())
                runHook(terminal, hook, line);
        }
        watcher.wait(clockNow());
    }
}

Operation watchOperation() {
    return {.name = "watch",
            .summary = "Print the answer, then each change as it happens.",
            .details = "It wakes for a new event, and when time alone changes a lane. With --json, each "
                       "change is one line.",
            .example = "stillgreen watch --exec 'jq -r .headline | mail -s Stillgreen ops@example.com'",
            .parameters = withSelectors(
                &Watch::selector,
                {{&Watch::hook, "--exec", "COMMAND",
                  "A shell command to run at each change, with the change as JSON on its input."}}),
            .run = takenOverBy(watch),
            .reach = {Place::Caller},
            .usesClock = true};
}

} // namespace

Operations statusOperations() {
    return {summaryOperation(), statusOperation(), explainLaneOperation(), historyOperation(),
            watchOperation()};
}

} // namespace stillgreen
