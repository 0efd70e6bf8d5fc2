#include "app/cli/command.h"

#include "app/workspace/reading_flags.h"

namespace stillgreen::cli {

std::span<const Command> commands() {
    static const std::vector<Command> table{
        demoCommand(),       openCommand(),        statusCommand(),   historyCommand(),  watchCommand(),
        runCommand(),        reportCommand(),      laneAddCommand(),  laneListCommand(), lanePauseCommand(),
        laneResumeCommand(), laneRetireCommand(),  scheduleCommand(), verifyCommand(),   exportCommand(),
        diffCommand(),       searchCommand(),      showCommand(),     validateCommand(), ingestCommand(),
        factAddCommand(),    factRetractCommand(), factListCommand(), observeCommand(),  decideCommand(),
        retireCommand(),     staleCommand(),       checkCommand(),    guardCommand(),    approveCommand(),
        trustCommand(),      auditCommand(),       commitCommand(),   logCommand(),      changesCommand(),
        mcpCommand(),        serveCommand(),       importCommand(),   dumpCommand(),     pruneCommand(),
        doctorCommand(),     generateCommand(),
    };
    return table;
}

std::vector<Option> withReadingOptions(std::vector<Option> options) {
    for (const auto& [name, value, help] : readingFlags)
        options.push_back(
            {name, value, help, name == "--column" ? Option::Count::Any : Option::Count::Optional});
    return options;
}

std::span<const Option> globalOptions() {
    static constexpr std::array options{
        Option{"--db", "FILE|URL",
               "The ledger: a file, or postgresql://…. By default $STILLGREEN_DB, else "
               "~/.local/share/stillgreen/ledger.db."},
        Option{"--as-of", "TIME",
               "The instant to judge, or `now`. By default the file's own, else the clock."},
        Option{"--tz", "ZONE",
               "An IANA zone, or `local`: for schedules, for times that lack one, and for display."},
        Option{"--encoding", "NAME",
               "Of the files that are read, such as windows-1251. By default it is detected."},
        Option{"--json", "", "Write one JSON document, also on failure."},
        Option{"--format", "FORMAT",
               "text (the default), markdown or json; csv for status and history; dot for stale."},
    };
    return options;
}

} // namespace stillgreen::cli
