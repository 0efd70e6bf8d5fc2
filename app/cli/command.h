#pragma once

#include "app/cli/call.h"

#include <span>

namespace stillgreen::cli {

struct Option {
    enum class Count { Optional, Required, Any, AtLeastOne };

    std::string_view name;  ///< `--tz`, `-o,--output`, or `FILE` for a positional argument.
    std::string_view value; ///< What to call a flag's value in help; empty for a switch.
    std::string_view help;
    Count count = Count::Optional;

    bool isPositional() const { return !name.starts_with('-'); }
    bool repeats() const { return count == Count::Any || count == Count::AtLeastOne; }
    bool isRequired() const { return count == Count::Required || count == Count::AtLeastOne; }

    /// The name by which a Call knows it: the long one.
    std::string_view key() const { return name.substr(name.find(',') + 1); }
};

inline constexpr Option evidenceFiles{
    "FILE", "", "Any files that `import` reads; `-` is standard input. By default, the ledger.",
    Option::Count::Any};
inline constexpr Option recordSource{
    "--in", "FILE|DIR",
    "A snapshot, a file of records or events, or a folder of Markdown. By default, the ledger."};
inline constexpr Option laneFilter{"--lane", "ID", "Only this lane. May be repeated.", Option::Count::Any};

/// A row of the one table that feeds dispatch, parsing, help and suggestions.
struct Command {
    std::string_view name; ///< One word, or a group and a word: `lane add`.
    std::string_view summary;
    std::string_view details;
    std::string_view example;
    std::vector<Option> options;
    Result<int> (*run)(const Call&) = nullptr;
    bool takesProgram = false; ///< What follows `--` is a program to run.
    bool takesText = false;    ///< Its positional arguments are any text, even empty or with a leading dash.
    std::optional<Format> extraFormat; ///< One that it writes beside text, Markdown and JSON.
    bool usesClock = false;            ///< It acts now, so --as-of is refused.
};

/// `options`, and those that say how files are read.
[[nodiscard]] std::vector<Option> withReadingOptions(std::vector<Option> options);

[[nodiscard]] std::span<const Command> commands();

/// These work before or after the name of any command.
[[nodiscard]] std::span<const Option> globalOptions();

// Each is defined in commands/, in the file of its name or of its closest kin.
Command approveCommand();
Command auditCommand();
Command changesCommand();
Command checkCommand();
Command commitCommand();
Command decideCommand();
Command demoCommand();
Command diffCommand();
Command doctorCommand();
Command dumpCommand();
Command exportCommand();
Command factAddCommand();
Command factListCommand();
Command factRetractCommand();
Command generateCommand();
Command guardCommand();
Command historyCommand();
Command importCommand();
Command ingestCommand();
Command laneAddCommand();
Command laneListCommand();
Command lanePauseCommand();
Command laneResumeCommand();
Command laneRetireCommand();
Command logCommand();
Command mcpCommand();
Command observeCommand();
Command openCommand();
Command pruneCommand();
Command reportCommand();
Command retireCommand();
Command runCommand();
Command scheduleCommand();
Command searchCommand();
Command serveCommand();
Command showCommand();
Command staleCommand();
Command statusCommand();
Command trustCommand();
Command validateCommand();
Command verifyCommand();
Command watchCommand();

} // namespace stillgreen::cli
