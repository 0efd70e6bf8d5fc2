#include "app/hook/operations.h"

#include "app/config/config_file.h"
#include "app/decisions/operations.h"
#include "app/decisions/reports.h"
#include "app/decisions/served_guard.h"
#include "app/hook/answers.h"
#include "app/hook/installing.h"
#include "app/hook/rules.h"
#include "app/hook/tracking.h"
#include "core/time/duration.h"

#include <csignal>
#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

namespace stillgreen {
namespace {

constexpr Duration usualBudget = hook::agentsTimeout * 2 / 3;

/// What the hook answers when its time is up. A signal handler reads it, so it is changed only while the
/// signal is blocked.
struct LateAnswer {
    std::string_view reason =
        "stillgreen: blocked, because its checks took too long. Try again, and tell the "
        "user if this goes on.\n";
    std::string_view denial;
    int status = hook::exitBlocksAgent;
} lateAnswer;

/// An agent lets a call through when its hook is too slow, so the hook blocks first, whatever it is stuck in.
void blockAfter(Duration budget) {
    std::signal(SIGALRM, [](int /*signal*/) {
        std::ignore = ::write(STDERR_FILENO, lateAnswer.reason.data(), lateAnswer.reason.size());
        std::ignore = ::write(STDOUT_FILENO, lateAnswer.denial.data(), lateAnswer.denial.size());
        ::_exit(lateAnswer.status);
    });
    const std::chrono::microseconds wait = std::max(budget, tick);
    const itimerval timer{.it_value = {wait.count() / std::micro::den, wait.count() % std::micro::den}};
    ::setitimer(ITIMER_REAL, &timer, nullptr);
}

void adaptLateAnswer(const hook::Protocol& protocol) {
    static const std::string denial = hook::denialFor(lateAnswer.reason);
    sigset_t alarm{};
    ::sigemptyset(&alarm);
    ::sigaddset(&alarm, SIGALRM);
    ::pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
    if (!protocol.canBlock)
        lateAnswer = {"stillgreen: the hook took too long.\n", {}, exitFine};
    else if (protocol.readsJson)
        lateAnswer.denial = denial;
    ::pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr);
}

struct RunHook {
    Duration budget = usualBudget;
    std::string scope;
};

/// The message for an agent whose call is blocked. Empty if the call may run.
using BlockMessage = std::optional<std::string>;

Result<hook::Objection> followInSession(const hook::ToolCall& call, const HookSettings& settings) {
    const hook::Moment now = hook::momentNow();
    hook::LockedSession locked = TRY(hook::LockedSession::open(hook::placeOfSession(call.session)));
    hook::Objection objection = hook::follow(locked.session, call, settings.ignored, now);
    TRY(locked.save());
    return objection;
}

Result<void> abandonInSession(const hook::ToolCall& call) {
    hook::LockedSession locked = TRY(hook::LockedSession::open(hook::placeOfSession(call.session)));
    hook::abandon(locked.session, call);
    return locked.save();
}

void auditBlock(const hook::ToolCall& call, const hook::Objection& objection, const Context& context) {
    std::vector<std::string> files;
    for (const hook::FileName& file : call.effects.written)
        files.push_back(file.path);
    const std::string subject = call.command.text.empty() ? listed(files) : call.command.text;
    // The block stands whether or not the audit can be written.
    std::ignore = Referee(context.ledger, context)
                      .recordBlock({call.tool, subject}, hook::causesOf(objection), std::chrono::seconds(1));
}

Result<BlockMessage> applyRules(const hook::CommandLine& command, const std::vector<HookRule>& rules,
                                const RunHook& request, const Context& context) {
    for (const HookRule& each : rules) {
        if (!each.appliesTo(command))
            continue;
        const Ledger ledger = TRY(context.ledgerIn(request.scope));
        ledger.engine().keepConnections(true);
        // A source that is slow can then still be named as the cause.
        const CheckOptions options{
            .now = clockNow(), .zone = context.zone(), .budget = request.budget * 3 / 4};
        const Ruling ruling =
            TRY(Referee(ledger, context).rule({each.references, each.policy, {command.text}}, options));
        if (!ruling.allowed)
            return toTerminal(
                report(ruling).page().line("A rule under `hooks` in Stillgreen's config.yaml "
                                           "requires this. Tell the user, and do not work around it."),
                false);
    }
    return std::nullopt;
}

/// An agent that has no tool but a shell has to be able to read a config.yaml that it is asked to mend.
bool onlyPrintsConfiguration(const hook::Effects& effects) {
    return !effects.acts && effects.reads.size() == 1 &&
           realPath(effects.reads.front().path) == realPath(configurationFile());
}

Result<BlockMessage> judgeToolCall(const hook::ToolCall& call, const RunHook& request, const Context& context,
                                   Terminal& terminal) {
    using Stage = hook::ToolCall::Stage;
    if (call.kind == hook::ToolCall::Kind::Other && call.stage != Stage::BatchEnded)
        return std::nullopt;
    const bool isJudged = call.stage == Stage::Before && call.effects.acts;
    const bool hasRules = call.stage == Stage::Before && !call.command.text.empty();
    // A fault in the configuration blocks only commands, so that an edit can mend it.
    const Result<HookSettings> settings =
        isJudged || hasRules ? readConfiguration(hookSettingsIn) : HookSettings();
    const Result<hook::Objection> objection = followInSession(call, settings.value_or(HookSettings()));
    if (!objection && isJudged)
        return fail(objection.error());
    if (!objection) {
        terminal.note("the hook could not note this call: " + describe(objection.error()));
    } else if (!objection->empty()) {
        auditBlock(call, *objection, context);
        return hook::messageFor(*objection, call.session);
    }
    if (!hasRules || (!settings && onlyPrintsConfiguration(call.effects)))
        return std::nullopt;
    Result<BlockMessage> message = settings.and_then(
        [&](const HookSettings& found) { return applyRules(call.command, found.rules, request, context); });
    if (!message || *message)
        std::ignore = abandonInSession(call);
    return message;
}

Result<int> runAgentsHook(const RunHook& request, const Context& context, Terminal& terminal) {
    if (::isatty(STDIN_FILENO) == 1)
        return fail(ProblemCode::Usage, "a coding agent runs this, and gives it JSON",
                    "Set that up with `stillgreen hook install AGENT`.");
    blockAfter(request.budget);
    const std::string input = readBytes("-").value_or("");
    const hook::Protocol protocol = hook::Protocol::of(input);
    adaptLateAnswer(protocol);
    Result<BlockMessage> message = hook::ToolCall::from(input).and_then(
        [&](const hook::ToolCall& call) { return judgeToolCall(call, request, context, terminal); });
    if (!message && !protocol.canBlock) {
        terminal.note("the hook could not note this call: " + describe(message.error()));
        return exitFine;
    }
    if (!message)
        message =
            printableLines(fmt::format("stillgreen: blocked, because the hook could not check this: {}. {}\n"
                                       "Tell the user, unless you can mend that yourself.",
                                       describe(message.error()), message.error().help));
    if (!*message)
        return exitFine;
    std::ignore = writeAll(STDERR_FILENO, **message);
    if (protocol.readsJson)
        std::ignore = terminal.write(hook::denialFor(**message) + '\n');
    return hook::exitBlocksAgent;
}

Operation agentsHookOperation() {
    return {.name = "hook",
            .summary =
                "Block a coding agent's edit or command once somebody else has changed a file that it read.",
            .details =
                "The agent runs it before and after each tool. It is silent, or exits 2 with the reason.\nA "
                "command that only looks is not blocked. It does not see a file that a script read.",
            .example = "stillgreen hook install claude",
            .parameters = {{&RunHook::budget, "--budget", "DURATION",
                            "Block after this long. By default 20s. Keep it below the agent's time-out."},
                           scopeOption(&RunHook::scope)},
            .run = takenOverBy(runAgentsHook),
            .reach = {Place::Caller},
            .usesClock = true};
}

} // namespace

Operations hookOperations() {
    return {agentsHookOperation(), hookInstallOperation(), hookStatusOperation(), hookForgetOperation()};
}

} // namespace stillgreen
