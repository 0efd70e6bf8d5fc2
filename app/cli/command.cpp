#include "app/cli/command.h"

namespace stillgreen::cli {

std::span<const Command> commands() {
    static const std::vector<Command> table{
        demoCommand(),   openCommand(), statusCommand(),   verifyCommand(),
        exportCommand(), diffCommand(), validateCommand(),
    };
    return table;
}

std::span<const Option> globalOptions() {
    static constexpr std::array options{
        Option{"--as-of", "TIME",
               "The instant to judge, or `now`. By default the file's own, else the clock."},
        Option{"--tz", "ZONE", "The zone of times written without one, and in which text shows times."},
        Option{"--json", "", "Write one JSON document, also on failure."},
        Option{"--format", "FORMAT", "text (the default), markdown or json."},
    };
    return options;
}

} // namespace stillgreen::cli
