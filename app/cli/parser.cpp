#include "app/cli/parser.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen::cli {
namespace {

/// Removes and returns the first argument that is neither a flag nor a global flag's value.
std::optional<std::string> takeWord(std::vector<std::string>& arguments) {
    for (auto argument = arguments.begin(); argument < arguments.end() && *argument != "--"; ++argument) {
        if (!argument->starts_with('-')) {
            std::string word = std::move(*argument);
            arguments.erase(argument);
            return word;
        }
        const auto global = std::ranges::find(globalOptions(), *argument, &Parameter::name);
        if (global != globalOptions().end() && !global->value.empty() && argument + 1 != arguments.end())
            ++argument;
    }
    return std::nullopt;
}

/// A command may also be a group, as `hook` is. Takes the next word if that names one of its members.
const Operation* longerThan(const Operation& command, std::vector<std::string>& arguments) {
    std::vector<std::string> rest = arguments;
    const auto member = std::ranges::find(
        commands(), fmt::format("{} {}", command.name, takeWord(rest).value_or("")), &Operation::name);
    if (member == commands().end())
        return &command;
    arguments = std::move(rest);
    return &*member;
}

std::string seeHelp(const Operation& command) {
    return fmt::format("See `stillgreen {} --help`.", command.name);
}

CLI::Option* declare(CLI::App& app, const Parameter& option) {
    const std::string name(option.name);
    if (!option.isPositional() && option.value.empty())
        return app.add_flag(name);
    CLI::Option* declared = app.add_option(name)->required(option.isRequired());
    if (option.repeats() && option.isPositional())
        declared->expected(1, -1)->allow_extra_args();
    if (option.repeats())
        declared->take_all();
    return declared;
}

Failure unexpected(const Operation& command, std::span<const Parameter> options, std::string_view argument) {
    std::vector<std::string_view> flags;
    for (const Parameter& option : options)
        if (!option.isPositional() && argument.starts_with('-'))
            flags.push_back(option.longName());
    return fail(ProblemCode::Usage, fmt::format("`{}` does not take {}", command.name, inQuotes(argument)),
                didYouMean(argument.substr(0, argument.find('=')), flags,
                           command.program ? "Put `--` before the command to run. " + seeHelp(command)
                                           : seeHelp(command)));
}

using GivenTexts = std::map<std::string_view, std::vector<std::string>>;

/// The texts given for each option, by its name. Options of one name share them.
Result<GivenTexts> splitArguments(const Operation& command, const Parameters& options,
                                  std::vector<std::string> arguments) {
    // A command that takes any text has no short flags, so `-word` can only be text. A space keeps it so.
    for (std::string& argument : arguments) {
        const bool looksLikeShortFlag = argument.size() > 1 && argument[0] == '-' && argument[1] != '-';
        if (command.takesText && looksLikeShortFlag && !parseInteger(argument))
            argument.insert(0, " ");
    }
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::map<std::string_view, CLI::Option*> declared;
    for (const Parameter& option : options)
        if (!declared.contains(option.name))
            declared[option.name] = declare(app, option);
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::ParseError& error) {
        return fail(ProblemCode::Usage, error.what(), seeHelp(command));
    }
    for (const std::string& extra : app.remaining())
        if (extra != "--")
            return unexpected(command, options, extra);
    GivenTexts given;
    for (const auto& [name, option] : declared)
        given[name] = option->results();
    return given;
}

/// Whether the option's value identifies something. With its invalid bytes replaced, as those of other text
/// are, two such values could become one.
bool takesName(const Parameter& option) {
    return isOneOf(option.isPositional() ? option.name : option.value, "LANE NEW ID NAME TAG");
}

Result<void> readGiven(const Parameter& option, const std::vector<std::string>& texts, Request& request) {
    if (const std::string set = environmentValue(std::string(option.variable).c_str());
        texts.empty() && !set.empty())
        return option.argument.read(request, set, option.longName());
    for (const std::string& text : texts) {
        if (text.empty() && !(request.operation->takesText && option.isPositional()))
            return fail({.message = "the value is empty",
                         .where = {.path = std::string(option.longName())},
                         .help = "If it comes from a variable, check that it is set."});
        if (takesName(option) && !isUtf8(text))
            return fail({.message = inQuotes(repairUtf8(text)) + " is not UTF-8",
                         .where = {.path = std::string(option.longName())},
                         .help = "Save the script or crontab that holds it as UTF-8."});
        TRY(option.argument.read(request, text, option.longName()));
    }
    return {};
}

} // namespace

Result<Selection> selectCommand(std::vector<std::string>& arguments) {
    Selection selection;
    while (const auto word = takeWord(arguments)) {
        const std::string name = selection.group.empty() ? *word : selection.group + ' ' + *word;
        std::vector<std::string_view> names;
        for (const Operation& command : commands()) {
            if (command.name == name)
                return Selection{longerThan(command, arguments)};
            if (command.name.starts_with(name + ' '))
                selection.group = name;
            names.push_back(selection.group.empty() ? words(command.name).front() : command.name);
        }
        if (selection.group != name)
            return fail(ProblemCode::Usage, fmt::format("there is no command {}", inQuotes(name)),
                        didYouMean(name, names, "`stillgreen --help` lists the commands."));
    }
    return selection;
}

Result<Request> parseRequest(const Operation& command, std::vector<std::string> arguments) {
    Request request = Request::blank(command);
    if (const auto dashes = std::ranges::find(arguments, "--");
        command.program && dashes != arguments.end()) {
        command.program->in(request).assign(dashes + 1, arguments.end());
        arguments.erase(dashes, arguments.end());
    }
    // The global options come first, since a command's times are read in the zone of --tz.
    Parameters options(globalOptions().begin(), globalOptions().end());
    options.insert(options.end(), command.parameters.begin(), command.parameters.end());
    const GivenTexts given = TRY(splitArguments(command, options, std::move(arguments)));
    for (const Parameter& option : options)
        TRY(readGiven(option, given.at(option.name), request));

    const Format format = request.options.format;
    if (command.usesClock && request.options.asOf)
        return fail({.message = fmt::format("`{}` goes by the clock, so it takes no --as-of", command.name),
                     .help = "For another instant, use `status`, `history`, `stale` or `check`."});
    if (format > Format::Json && std::ranges::count(command.extraFormats, format) == 0)
        return fail({.message = fmt::format("`{}` does not write {}", command.name, nameOf(format)),
                     .where = {.path = "--format"},
                     .help = seeHelp(command)});
    return request;
}

} // namespace stillgreen::cli
