#include "core/base/names.h"
#include "core/base/text.h"
#include "snapshots/importers/cron_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace stillgreen::crontabs {
namespace {

/// Pipelines that are joined by `&&` and `||`.
using Chain = std::span<const Pipeline>;

constexpr std::string_view exitWithKeptStatus = "exit ${failed:-0}";

/// The words of a pipeline that is one simple command. Empty for any other pipeline.
Words simpleWordsOf(const Pipeline& pipeline) {
    return pipeline.commands.size() == 1 ? Words(pipeline.commands.front().words) : Words();
}

bool isCallOf(const Pipeline& pipeline, std::string_view programs) {
    const Words words = simpleWordsOf(pipeline);
    return !words.empty() && isOneOf(baseNameOf(words.front()), programs);
}

/// The argument of an `exit`, which is `$?` if it has none. Empty for any other pipeline.
std::string exitStatusOf(const Pipeline& pipeline) {
    if (!isCallOf(pipeline, "exit"))
        return {};
    return simpleWordsOf(pipeline).size() > 1 ? valueOf(simpleWordsOf(pipeline)[1]) : "$?";
}

/// The commands between braces or parentheses, or else the pipeline alone.
Chain contentsOf(const Pipeline& pipeline) {
    const ShellCommand& first = pipeline.commands.front();
    const bool isBlock =
        first.kind == ShellCommand::Kind::Group || first.kind == ShellCommand::Kind::Subshell;
    return isBlock && pipeline.commands.size() == 1 ? Chain(first.bodies.front()) : Chain(&pipeline, 1);
}

bool isQuestion(Role role) {
    return role == Role::Test || role == Role::Probe;
}

/// Where a list stands in its script.
struct Position {
    bool isFinal = false;    ///< The list's exit status becomes that of the line.
    bool endsShell = false;  ///< The list is the last thing that its shell or subshell runs.
    bool isRepeated = false; ///< The list is the body of a loop.
};

/// Follows the status of each command to the end of its shell. A mend keeps a failure in the variable
/// `failed`, lets the commands after it run as they did, and exits with that variable at the end.
class FlowRepairer {
public:
    FlowRepairer(ScriptEditor& editor, bool isFinal)
        : editor_(editor), isShellFinal_(isFinal), stopsAtFailure_(editor.setting.stopsAtFailure) {}

    /// Repairs all that one shell or subshell runs.
    void repairShell(Chain list) {
        repairList(list, {.isFinal = isShellFinal_, .endsShell = true});
        if (!keepsFailure_)
            return;
        const Pipeline& last = list.back();
        const bool isHandler = list.size() > 1 && list[list.size() - 2].link == "||";
        if (isCallOf(last, "exec"))
            editor_.cannotRepair("its `exec` drops the status of what came before");
        else if (!isHandler && isOneOf(exitStatusOf(last), "0 $?"))
            editor_.replace(last.text, exitStatusOf(last) == "0" ? exitWithKeptStatus : "exit ${failed:-$?}");
        else
            editor_.insertAfter(last.text, fmt::format(" && {}", exitWithKeptStatus));
    }

private:
    /// Whether the pipeline begins with `NAME=$?`, and the script has an `exit $NAME`.
    bool savesStatus(const Pipeline& pipeline) const {
        const Words words = simpleWordsOf(contentsOf(pipeline).front());
        if (words.size() != 1 || !valueOf(words.front()).ends_with("=$?"))
            return false;
        const std::string_view name = words.front().substr(0, words.front().find('='));
        return std::ranges::any_of(nameList("exit $", "exit ${", "exit \"$", "exit \"${"),
                                   [&](std::string_view exit) {
                                       return contains(editor_.script(), std::string(exit).append(name));
                                   });
    }

    /// Whether a failure just before the pipeline makes the shell exit with a status other than 0.
    bool passesFailureOn(const Pipeline& pipeline) const {
        const Chain contents = contentsOf(pipeline);
        const std::string status = exitStatusOf(contents.back());
        const bool isOwnShell = pipeline.commands.front().kind != ShellCommand::Kind::Subshell;
        const bool exitsBadly = status == "$?" ? contents.size() == 1 : parseInteger(status).value_or(0) != 0;
        return savesStatus(pipeline) || (exitsBadly && isOwnShell);
    }

    void repairList(Chain list, Position position) {
        bool isCleaningUp = false;
        while (!list.empty()) {
            const auto end =
                std::ranges::find_if(list, [](const Pipeline& each) { return each.link.size() != 2; });
            const Chain chain(list.begin(), end + 1);
            list = list.subspan(chain.size());
            const bool isLast = list.empty() && !position.isRepeated;
            const bool isSettled = repairChain(chain, isLast ? position : Position());
            isCleaningUp = isCleaningUp || (!list.empty() && savesStatus(list.front()));
            if (chain.back().link == "&")
                repairBackground(chain, list);
            else if (!isLast && !isSettled && !isCleaningUp)
                repairSequence(chain, list);
        }
    }

    /// Repairs a `;` that drops the status of `chain`. `rest` is what follows it, and is empty at the end of
    /// a loop's body.
    void repairSequence(Chain chain, Chain rest) {
        if (isCallOf(chain.front(), "set"))
            stopsAtFailure_ = stopsAtFailure_ || contains(chain.front().text, " -e") ||
                              contains(chain.front().text, "errexit");
        const bool stopsHere = stopsAtFailure_ && roleOf(chain.first(chain.size() - 1)) < Role::Preparation;
        // The status of a profile is that of whatever it happens to end with.
        const bool loadsProfile =
            chain.size() == 1 && isCallOf(chain.front(), ". source") && roleOf(rest) == Role::Work;
        if (roleOf(chain) < Role::Preparation || stopsHere || loadsProfile)
            return;
        if (!rest.empty() && passesFailureOn(rest.front()))
            return;
        if (!editor_.repairs(false, rest.empty() ? "a loop keeps only the status of its last round"
                                                 : "a `;` drops the status of the command before it"))
            return;
        if (chain.size() == 1 && isCallOf(chain.front(), "cd")) {
            editor_.insertAfter(chain.back().text, " || exit");
            return;
        }
        keepsFailure_ = true;
        const bool isStatusRead = !rest.empty() && contains(rest.front().text, "$?");
        editor_.insertAfter(chain.back().text,
                            isStatusRead ? " || { failed=$?; (exit $failed); }" : " || failed=$?");
    }

    void repairBackground(Chain chain, Chain rest) {
        const auto waitsForJob = [](const Pipeline& each) {
            return isCallOf(each, "wait") && simpleWordsOf(each).size() == 2;
        };
        const bool isAwaited =
            !rest.empty() && waitsForJob(rest.back()) &&
            std::ranges::none_of(rest, [](const Pipeline& each) { return each.link == "&"; });
        if (roleOf(chain) < Role::Preparation || isAwaited ||
            !editor_.repairs(false, "an `&` lets the line end without waiting for the command before it"))
            return;
        keepsFailure_ = keepsFailure_ || !rest.empty();
        editor_.replace({chain.back().text.end(), chain.back().link.end()},
                        rest.empty() ? ";" : " || failed=$?;");
    }

    /// Returns true if a `||` at the chain's end has dealt with its failure, so that a `;` drops nothing.
    bool repairChain(Chain chain, Position position) {
        bool isSettled = false;
        for (std::size_t index = 0; index < chain.size(); ++index) {
            const Chain before = chain.first(index);
            const bool isLast = index + 1 == chain.size();
            const Position own = isLast ? position : Position();
            const bool followsOr = index > 0 && before.back().link == "||";
            if (followsOr && roleOf(before) >= Role::Preparation && !guardsAfterPreparation(before)) {
                isSettled = repairHandler(before, chain[index], own);
                continue;
            }
            if (index > 0 && isQuestion(roleOf(before.back())) && !editor_.line.hasWorked)
                repairGuard(before.back(), chain[index], own);
            const bool exitsOnFailure = followsOr && isCallOf(contentsOf(chain[index]).back(), "exit");
            isSettled = exitsOnFailure || (isSettled && roleOf(chain[index]) < Role::Preparation);
            repairPipeline(chain[index], own);
        }
        return isSettled;
    }

    /// Whether the chain so far is like `cd /srv && test -f ready`, where a `||` answers the test.
    static bool guardsAfterPreparation(Chain before) {
        return roleOf(before) == Role::Preparation && isQuestion(roleOf(before.back()));
    }

    /// Repairs a `handler` that follows a `||`, and so runs when the work in `before` has failed. Returns
    /// whether the failure is dealt with.
    bool repairHandler(Chain before, const Pipeline& handler, Position position) {
        if (passesFailureOn(handler))
            return true;
        const Pipeline& last = contentsOf(handler).back();
        const bool isRetry = last.text == before.back().text;
        if (isRetry || isCallOf(last, "false") || parseInteger(exitStatusOf(last)).value_or(0) != 0)
            return false;
        if (!editor_.repairs(false, "a `||` puts the status of what follows it in place of a failure"))
            return true;
        if (exitStatusOf(handler) == "0") {
            editor_.replace(handler.text, "exit");
            return true;
        }
        if (position.endsShell && isCallOf(handler, "true :")) {
            editor_.replace({before.back().text.end(), handler.text.end()}, "");
            return true;
        }
        keepsFailure_ = true;
        editor_.insertBefore(handler.text, contains(handler.text, "$?") ? "{ failed=$?; (exit $failed); "
                                                                        : "{ failed=$?; ");
        if (isCallOf(last, "exit"))
            editor_.replace(last.text, exitWithKeptStatus);
        editor_.insertAfter(handler.text, "; }");
        return true;
    }

    /// Repairs a `guard` that decides whether `next` runs. If the line would then exit 0 with no work done,
    /// it is made to report a skip.
    void repairGuard(const Pipeline& guard, const Pipeline& next, Position position) {
        const Pipeline& last = contentsOf(next).back();
        const std::string status = exitStatusOf(last);
        const bool isLock = isCallOf(guard, "flock") && guard.link == "||";
        const bool doesWork = roleOf(next) == Role::Work;
        if (isLock && status == "1" && &last == &next && isShellFinal_ && editor_.line.usesSkipStatus) {
            editor_.replace(last.text, "exit");
        } else if (status == "0" && isShellFinal_) {
            if (repairsGuard())
                editor_.replace(last.text, fmt::format("exit {}", skipStatus));
        } else if (!status.empty() || !position.isFinal) {
            return;
        } else if (guard.link == "&&") {
            editor_.line.result.failsOnGuard = editor_.line.result.failsOnGuard || doesWork;
        } else if (!doesWork || isOneOf(launchOf(last.commands.back()).program, "mail mailx sendmail")) {
            repairHandler({&guard, 1}, next, position);
        } else if (roleOf(guard) == Role::Test && repairsGuard()) {
            editor_.replace(guard.link, fmt::format("&& exit {};", skipStatus));
        }
    }

    bool repairsGuard() {
        const bool isMade = editor_.repairs(true, "its test can end it with status 0 before the job has run");
        editor_.line.usesSkipStatus = editor_.line.usesSkipStatus || isMade;
        return isMade;
    }

    void repairPipeline(const Pipeline& pipeline, Position position) {
        const bool isWork = roleOf(pipeline) == Role::Work;
        if (isWork && pipeline.isNegated)
            editor_.cannotRepair("a `!` turns a failure into status 0");
        if (isWork && isSearch(pipeline) && roleOf(pipeline.commands.front()) == Role::Work)
            editor_.cannotRepair("a pipeline steers it, so `pipefail` would change what runs");
        if (exitStatusOf(pipeline) == skipStatus)
            editor_.line.usesSkipStatus = true;
        // These pipelines end with a writer that is cut off, which `pipefail` would take for a failure.
        const bool readsYes =
            pipeline.commands.size() == 2 && launchOf(pipeline.commands.front()).program == "yes";
        const bool isExempt = editor_.setting.gainsPipefail && (isSearch(pipeline) || readsYes);
        if (isExempt)
            editor_.insertBefore(pipeline.text, "(set +o pipefail; ");
        for (const ShellCommand& command : pipeline.commands) {
            if (pipeline.commands.size() == 1)
                repairCommand(command, position);
            else
                FlowRepairer(editor_, position.isFinal).repairStage(command);
        }
        if (isExempt)
            editor_.insertAfter(pipeline.text, ")");
    }

    /// Each part of a pipeline runs in a subshell, which has to exit with the failure that it kept.
    void repairStage(const ShellCommand& command) {
        repairCommand(command, {.isFinal = isShellFinal_});
        if (!keepsFailure_)
            return;
        editor_.insertBefore(command.text, "{ ");
        editor_.insertAfter(command.text, fmt::format(" && {}; }}", exitWithKeptStatus));
    }

    void repairCommand(const ShellCommand& command, Position position) {
        repairRedirections(command);
        const Position inner{.isFinal = position.isFinal};
        switch (command.kind) {
        case ShellCommand::Kind::Simple:
            repairLaunch(editor_, launchOf(command), position.isFinal);
            editor_.line.hasWorked = editor_.line.hasWorked || roleOf(command) == Role::Work;
            break;
        case ShellCommand::Kind::Subshell:
            FlowRepairer(editor_, position.isFinal).repairShell(command.bodies.front());
            break;
        case ShellCommand::Kind::Group: repairList(command.bodies.front(), inner); break;
        case ShellCommand::Kind::Loop: repairList(command.bodies.front(), {.isRepeated = true}); break;
        case ShellCommand::Kind::If: repairIf(command, inner); break;
        }
    }

    void repairIf(const ShellCommand& command, Position position) {
        Role condition = Role::Incidental;
        for (const CommandList& list : command.conditions)
            condition = std::max(condition, roleOf(list));
        if (condition == Role::Work)
            editor_.cannotRepair("an `if` uses up the status of the command that it tests");
        const bool isGuard = isQuestion(condition) && !editor_.line.hasWorked && isShellFinal_;
        const bool guardsWork =
            isGuard && condition == Role::Test && position.isFinal && roleOf(command) == Role::Work;
        for (const CommandList& body : command.bodies) {
            const bool isIdle = roleOf(body) == Role::Incidental;
            if (isGuard && isIdle && exitStatusOf(body.back()) == "0" && repairsGuard())
                editor_.replace(body.back().text, fmt::format("exit {}", skipStatus));
            else if (guardsWork && isIdle && exitStatusOf(body.back()).empty() && repairsGuard())
                editor_.insertAfter(body.back().text, fmt::format("; exit {}", skipStatus));
            repairList(body, position);
        }
        if (guardsWork && command.bodies.size() == command.conditions.size() && repairsGuard())
            editor_.insertBefore(command.closer, fmt::format("else exit {}; ", skipStatus));
    }

    void repairRedirections(const ShellCommand& command) {
        for (const auto& [sign, target, hereDocument] : command.redirections) {
            if (!editor_.setting.isDash || !sign.starts_with('&') ||
                !editor_.repairs(
                    false, "its shell is dash, which takes `&>` for an `&` and does not wait for the job"))
                continue;
            editor_.replace(sign, sign.substr(1));
            editor_.insertAfter(target, " 2>&1");
        }
    }

    ScriptEditor& editor_;
    bool isShellFinal_;
    bool stopsAtFailure_;
    bool keepsFailure_ = false; ///< A mend has set `failed`, so the shell has to exit with it.
};

} // namespace

void repairFlow(ScriptEditor& editor, const CommandList& script) {
    FlowRepairer(editor, editor.setting.isFinal).repairShell(script);
}

} // namespace stillgreen::crontabs
