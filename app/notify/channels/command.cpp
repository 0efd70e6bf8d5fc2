#include "app/notify/message_text.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/process/child.h"

#include <fmt/format.h>

namespace stillgreen::notify {
namespace {

/// `run` is either a list of a program and its arguments, or a line for the shell. The message goes to
/// standard input, never into the command.
Send configureCommand(ConfigEntry& settings) {
    const json::Value written = settings.entry().at("run");
    process::Command program = written.is(json::Kind::Array)
                                   ? process::Command{written.list(&json::Value::string)}
                                   : process::shell(written.string());
    if (program.arguments.empty())
        written.refuse("this list names no program");
    program.closesOtherDescriptors = program.ownGroup = program.resetsIgnoredSignals = true;

    return [program](const Attempt& attempt) -> Reply {
        constexpr std::size_t outputKept = 250;
        const Result<process::Finished> finished = process::run(
            program, {bodyOf(attempt, limits::messageBytes) + '\n', true, attempt.deadline, attempt.stop});
        if (!finished)
            return {.text = describe(finished.error())};
        if (finished->exit.status == 0)
            return {Reply::Kind::Accepted, "exit status 0"};
        if (attempt.deadline.passed())
            return {.text = "it ran past its time limit"};
        const std::string_view output = trimmed(finished->output);
        return {.text = fmt::format("exit status {} {}", finished->exit.status,
                                    output.substr(output.size() - std::min(output.size(), outputKept)))};
    };
}

} // namespace

const ChannelKind commandChannel{"command", "run", configureCommand};

} // namespace stillgreen::notify
