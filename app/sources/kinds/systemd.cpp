#include "app/sources/source.h"

#include <fmt/format.h>

namespace stillgreen::sources {
namespace {

class SystemdFetcher {
public:
    explicit SystemdFetcher(ConfigEntry& settings)
        : isUsers_(settings.entry().maybe("user", &json::Value::writtenBoolean).value_or(false)),
          systemctl_(settings, {"systemctl", isUsers_ ? "--user" : "--system", "--no-pager"}),
          journalctl_(settings, {"journalctl", "--no-pager"}) {
        journalctl_.setVariable("LC_ALL", "C");
    }

    void operator()(Fetch& fetch) const {
        fetch.listsEveryJob = true;
        std::vector<std::string> matches;
        for (const auto& [timer, service] : timersInUse(fetch)) {
            matches.push_back((isUsers_ ? "USER_UNIT=" : "UNIT=") + service);
            // The comment on its first line names an instance's template, so it is left out.
            const std::string text = systemctl_.run(fetch, {"cat", "--", timer}).output;
            fetch.answers.push_back({fmt::format("/systemd/{}/{}", isUsers_ ? "user" : "system", timer),
                                     text.substr(text.find('\n') + 1), "timer"});
        }
        if (!matches.empty())
            fetch.answers.push_back({"the journal", journalOf(fetch, std::move(matches)), "journal"});
    }

private:
    /// Each with its service: those that are active, and those that should be. Only loaded timers are listed
    /// as such, and one whose condition failed is not meant to run here.
    std::map<std::string, std::string> timersInUse(const Fetch& fetch) const {
        std::vector<std::string> arguments{
            "show", "--property=Id,Unit,ActiveState,UnitFileState,ConditionResult,ConditionTimestamp", "--",
            "*.timer"};
        const std::string enabled =
            systemctl_.run(fetch, {"list-unit-files", "--type=timer", "--no-legend"}).output;
        for (const std::string_view line : split(enabled, "\n"))
            if (const auto fields = words(line);
                fields.size() > 1 && fields[1].starts_with("enabled") && !fields[0].ends_with("@.timer"))
                arguments.emplace_back(fields[0]);

        std::map<std::string, std::string> timers;
        const std::string shown = systemctl_.run(fetch, arguments).output;
        for (const std::string_view block : split(shown, "\n\n")) {
            std::map<std::string_view, std::string_view> unit;
            for (const std::string_view line : split(block, "\n"))
                unit[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
            const bool isRuledOut = unit["ConditionResult"] == "no" && !unit["ConditionTimestamp"].empty();
            if (unit["ActiveState"] == "active" ||
                (unit["UnitFileState"].starts_with("enabled") && !isRuledOut))
                timers.emplace(unit["Id"], unit["Unit"]);
        }
        return timers;
    }

    std::string journalOf(const Fetch& fetch, std::vector<std::string> arguments) const {
        const Instant since = fetch.since() > distantPast ? fetch.since() : fetch.now - std::chrono::days(40);
        arguments.insert(
            arguments.begin(),
            {isUsers_ ? "--user" : "--system", "--output=json", "--all",
             fmt::format("--since=@{}",
                         std::chrono::floor<std::chrono::seconds>(since).time_since_epoch().count())});
        process::Finished read = journalctl_.run(fetch, arguments);
        // It leaves out what it may not read, with only a warning.
        if (contains(read.error, "No journal files") ||
            (!isUsers_ && contains(read.error, "not seeing messages")))
            failPoll("the journal cannot be read: " + shortened(trimmed(read.error), 300),
                     "Add this account to the group systemd-journal.");
        return std::move(read.output);
    }

    bool isUsers_;
    Program systemctl_;
    Program journalctl_;
};

Fetcher configureSystemd(ConfigEntry& settings) {
    return SystemdFetcher(settings);
}

} // namespace

const SourceKind systemdKind{"systemd", "user env", configureSystemd};

} // namespace stillgreen::sources
