#include "app/hook/command_line.h"

#include "app/hook/expansion.h"
#include "core/base/folders.h"
#include "core/base/shell_syntax.h"
#include "core/base/shell_tokens.h"
#include "core/base/text.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stillgreen::hook {
namespace {

using Certainty = Invocation::Certainty;

/// What the commands around a command mean for it.
struct Surroundings {
    Certainty certainty = Certainty::Runs;
    bool isShown = true;
    bool isInBackground = false;
    int depth = 0;

    void lowerTo(Certainty other) { certainty = std::max(certainty, other); }

    Surroundings hidden() const { return {certainty, false, isInBackground, depth}; }
    Surroundings guessed() const { return {Certainty::Guessed, false, isInBackground, depth}; }
};

std::string_view programNamed(std::string_view word) {
    for (const std::string_view folder : {"/bin/", "/usr/bin/"})
        if (word.starts_with(folder))
            return word.substr(folder.size());
    return word;
}

bool isSimpleCallOf(const sh::ShellCommand& command, std::string_view programs) {
    return !command.words.empty() && isOneOf(sh::baseNameOf(command.words.front()), programs);
}

bool redirectsOutput(const sh::ShellCommand& command) {
    return std::ranges::any_of(command.redirections, [](const sh::Redirection& each) {
        return isOneOf(each.sign, "> >> >| 1> 1>> &> &>>");
    });
}

/// Whether a command in a pipeline prints the text that it is given, or a part of it.
bool passesTextOn(const sh::ShellCommand& command) {
    return isSimpleCallOf(command,
                          "cat head tail nl sed awk cut less more bat jq tee tr fold column expand") &&
           !redirectsOutput(command);
}

/// Whether a command in a pipeline prints at least the lines of its input that match.
bool passesMatchesOn(const sh::ShellCommand& command) {
    return passesTextOn(command) ||
           (isSimpleCallOf(command, "grep egrep fgrep rg") && !redirectsOutput(command));
}

/// Whether a command may run its standard input as a script.
bool mayRunText(const sh::ShellCommand& command) {
    return isSimpleCallOf(command, "sh bash dash zsh sudo su ssh");
}

/// Moves leading assignments to `assignments`, and drops wrappers that run their command unchanged.
void unwrap(Invocation& invocation) {
    std::vector<std::string>& arguments = invocation.arguments;
    auto first = arguments.begin();
    const auto isFollowedByWord = [&](std::ptrdiff_t count) {
        return arguments.end() - first > count && !first[1].starts_with('-');
    };
    while (first != arguments.end()) {
        const std::string_view name = programNamed(*first);
        if (sh::isAssignment(*first))
            invocation.assignments.push_back(*first++);
        else if (isOneOf(name, "command builtin time env nice nohup sudo") && isFollowedByWord(1))
            ++first;
        else if (name == "timeout" && isFollowedByWord(2))
            first += 2;
        else
            break;
    }
    arguments.erase(arguments.begin(), first);
}

/// The script that a shell is given after `-c`, or as a here-document.
std::optional<std::string> scriptOf(const Invocation& invocation) {
    if (!isOneOf(invocation.program(), "sh bash dash zsh"))
        return std::nullopt;
    bool takesScript = false;
    for (const std::string& word : std::span(invocation.arguments).subspan(1)) {
        if (!word.starts_with('-'))
            return takesScript ? std::optional(word) : std::nullopt;
        takesScript = takesScript || (!word.starts_with("--") && contains(word, "c"));
    }
    return invocation.hereDocument.empty() ? std::nullopt : std::optional(invocation.hereDocument);
}

void addRedirection(const sh::Redirection& redirection, const ShellState& shell, Invocation& invocation) {
    const std::string_view sign = redirection.sign;
    if (sh::beginsHereDocument(sign)) {
        invocation.hereDocument = redirection.hereDocument;
        return;
    }
    const Expansion target = expand(redirection.target, shell);
    const std::string& name = target.values.front();
    if (sign.ends_with("<<<")) {
        invocation.hereDocument = name;
    } else if (!contains(sign, ">")) {
        invocation.inputs.push_back(name);
    } else if (const bool isDescriptor = sign.ends_with('&') && (name == "-" || parseInteger(name));
               !isDescriptor && !isOneOf(name, "/dev/null /dev/stdout /dev/stderr /dev/tty")) {
        invocation.outputs.push_back(name);
        invocation.hasUnknownOutputs =
            invocation.hasUnknownOutputs || !target.isKnown || !shell.isFolderKnown;
    }
}

/// Follows `cd` and assignments, which change what later commands mean.
void applyToShell(const Invocation& invocation, ShellState& shell) {
    if (isOneOf(invocation.program(), "cd pushd popd")) {
        const bool hasOperand = invocation.arguments.size() > 1;
        const std::string target = hasOperand ? invocation.arguments.back() : homeFolder();
        if (invocation.hasUnknownWords || target == "-" || invocation.program() == "popd")
            shell.isFolderKnown = false;
        else
            shell.folder = pathFrom(shell.folder, target);
    }
    if (!invocation.arguments.empty())
        return;
    for (const std::string& assignment : invocation.assignments) {
        const std::string name = assignment.substr(0, assignment.find('='));
        if (invocation.hasUnknownWords)
            shell.variables.erase(name);
        else
            shell.variables[name] = assignment.substr(name.size() + 1);
    }
}

/// Lists the invocations of a script in a CommandLine.
class ScriptWalker {
public:
    explicit ScriptWalker(CommandLine& line) : line_(line) {}

    void walkScript(std::string_view script, ShellState shell, Surroundings around) {
        const std::optional<sh::CommandList> list =
            ++around.depth <= deepestScript ? sh::parseScript(script) : std::nullopt;
        if (list)
            return walkList(*list, shell, around);
        line_.isUnderstood = line_.isUnderstood && around.certainty == Certainty::Guessed;
        guessCommands(script);
    }

private:
    static constexpr int deepestScript = 8;
    static constexpr std::size_t mostUnrolled = 1000;

    /// Takes each word of `script` for the start of a command.
    void guessCommands(std::string_view script) {
        constexpr std::size_t longestCommand = 16;
        std::string plain(script);
        std::ranges::replace_if(
            plain,
            [](char each) {
                return contains(";&|()<>`\"'\\", {&each, 1});
            },
            ' ');
        const std::vector<std::string_view> all = words(plain);
        for (std::size_t start = 0; start < all.size(); ++start) {
            const auto some = std::span(all).subspan(start, std::min(longestCommand, all.size() - start));
            line_.invocations.push_back(
                {.words = {fmt::to_string(fmt::join(some, " "))}, .certainty = Certainty::Guessed});
        }
    }

    /// Takes the text that a command is given, or echoes, for a script.
    void guessScripts(const sh::ShellCommand& command, const ShellState& shell, const Surroundings& around) {
        for (const sh::Redirection& redirection : command.redirections)
            walkScript(redirection.hereDocument, shell, around.guessed());
        if (isSimpleCallOf(command, "echo printf"))
            for (const std::string_view word : std::span(command.words).subspan(1))
                walkScript(sh::valueOf(word), shell, around.guessed());
    }

    void walkList(const sh::CommandList& list, ShellState& shell, const Surroundings& around) {
        Surroundings here = around;
        for (const sh::Pipeline& pipeline : list) {
            here.isInBackground = around.isInBackground || pipeline.link == "&";
            walkPipeline(pipeline, shell, here);
            if (!pipeline.isTested)
                here = around;
            else if (pipeline.link == "||")
                here.lowerTo(Certainty::Optional);
            else if (!isSimpleCallOf(pipeline.commands.front(), "cd"))
                here.lowerTo(Certainty::Conditional);
        }
    }

    void walkPipeline(const sh::Pipeline& pipeline, ShellState& shell, const Surroundings& around) {
        const std::vector<sh::ShellCommand>& commands = pipeline.commands;
        const auto lastSink = std::find_if_not(commands.rbegin(), commands.rend(), passesTextOn).base();
        const auto lastShell = std::find_if(commands.rbegin(), commands.rend(), mayRunText).base();
        for (auto command = commands.begin(); command != commands.end(); ++command) {
            const bool isShown = command + 1 >= lastSink && !redirectsOutput(*command);
            const bool hasOwnShell = commands.size() > 1 || command->kind == sh::ShellCommand::Kind::Subshell;
            ShellState copy = shell;
            walkCommand(*command, hasOwnShell ? copy : shell, isShown ? around : around.hidden());
            if (!isShown && around.isShown && passesTextOn(*command) &&
                std::all_of(command, commands.end(), passesMatchesOn))
                line_.invocations.back().isFiltered = true;
            if (command < lastShell)
                guessScripts(*command, shell, around);
        }
    }

    void walkCommand(const sh::ShellCommand& command, ShellState& shell, Surroundings around) {
        const Invocation invocation = invocationOf(command, shell, around);
        const std::size_t place = line_.invocations.size();
        line_.invocations.push_back(invocation);
        applyToShell(invocation, shell);
        if (const std::optional<std::string> script = scriptOf(invocation)) {
            line_.invocations[place].arguments.clear();
            walkScript(*script, shell, around);
        } else if (invocation.isWrapper()) {
            for (const std::string& word : invocation.words)
                if (word.find_first_of(" \t\n;&|") != std::string::npos)
                    walkScript(word, shell, around.guessed());
        }
        for (const sh::CommandList& condition : command.conditions)
            walkList(condition, shell, around);
        if (!command.conditions.empty())
            around.lowerTo(Certainty::Optional);
        if (command.loopWords.size() > 2)
            return walkLoop(command, shell, around);
        for (const sh::CommandList& body : command.bodies)
            walkList(body, shell, around);
    }

    /// Walks the body of a `for` once for each value.
    void walkLoop(const sh::ShellCommand& loop, ShellState& shell, const Surroundings& around) {
        const std::string name(loop.loopWords.front());
        bool hasUnknownValues = false;
        for (const std::string_view word : std::span(loop.loopWords).subspan(2)) {
            walkSubstitutions(sh::substitutionsIn(word), shell, around.hidden());
            const Expansion expansion = expand(word, shell);
            for (const std::string& value : expansion.values) {
                if (!expansion.isKnown || line_.invocations.size() > mostUnrolled) {
                    hasUnknownValues = true;
                    break;
                }
                shell.variables[name] = value;
                walkList(loop.bodies.front(), shell, around);
            }
        }
        shell.variables.erase(name);
        if (hasUnknownValues)
            walkList(loop.bodies.front(), shell, around);
    }

    void walkSubstitutions(const std::vector<std::string_view>& scripts, const ShellState& shell,
                           const Surroundings& around) {
        for (const std::string_view script : scripts)
            walkScript(script, shell, around);
    }

    Invocation invocationOf(const sh::ShellCommand& command, const ShellState& shell,
                            const Surroundings& around) {
        Invocation invocation{.folder = shell.folder,
                              .certainty = around.certainty,
                              .hasUnknownWords = !shell.isFolderKnown,
                              .isShown = around.isShown,
                              .isInBackground = around.isInBackground};
        const bool printsItsWords = isSimpleCallOf(command, "echo printf");
        for (const std::string_view word : command.words) {
            walkSubstitutions(sh::substitutionsIn(word), shell, printsItsWords ? around : around.hidden());
            invocation.words.push_back(sh::valueOf(word));
            Expansion expansion = expand(word, shell);
            invocation.hasUnknownWords = invocation.hasUnknownWords || !expansion.isKnown;
            std::ranges::move(expansion.values, std::back_inserter(invocation.arguments));
        }
        for (const sh::Redirection& redirection : command.redirections) {
            walkSubstitutions(sh::substitutionsIn(redirection), shell, around.hidden());
            addRedirection(redirection, shell, invocation);
        }
        unwrap(invocation);
        return invocation;
    }

    CommandLine& line_;
};

} // namespace

std::string_view Invocation::program() const {
    return arguments.empty() ? std::string_view() : programNamed(arguments.front());
}

bool Invocation::isWrapper() const {
    const auto name = std::ranges::find_if_not(words, sh::isAssignment);
    return name != words.end() &&
           isOneOf(
               name->substr(name->rfind('/') + 1),
               "sudo doas env time timeout nohup nice ionice setsid flock xargs exec command builtin eval "
               "source . sh bash dash zsh su stdbuf watch find uv npx stillgreen");
}

CommandLine CommandLine::parse(std::string text, const std::string& folder) {
    CommandLine line{std::move(text)};
    ScriptWalker(line).walkScript(line.text, {folder}, {});
    return line;
}

std::string pathFrom(const std::string& folder, const std::string& path) {
    std::string whole = (std::filesystem::path(folder) / path).lexically_normal();
    if (whole.size() > 1 && whole.ends_with('/'))
        whole.pop_back();
    return whole;
}

} // namespace stillgreen::hook
