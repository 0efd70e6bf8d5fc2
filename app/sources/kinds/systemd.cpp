#include "app/sources/source.h"
#include "snapshots/importers/systemd_answers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <unistd.h>

namespace stillgreen::sources {
namespace {

/// What `systemctl show` says of one unit.
struct ShownUnit {
    std::map<std::string, std::string, std::less<>> properties;

    std::string operator[](std::string_view name) const {
        const auto found = properties.find(name);
        return found != properties.end() ? found->second : "";
    }

    /// Parses a property such as `Tue 2026-07-28 02:00:00 UTC`. Empty if the event has never happened.
    std::optional<Instant> timeOf(std::string_view name) const {
        const std::string text = (*this)[name];
        const auto parts = words(text);
        if (parts.size() != 4 || parts[3] != "UTC")
            return std::nullopt;
        const Result<Instant> time = parseInstant(fmt::format("{}T{}Z", parts[1], parts[2]));
        return time ? std::optional(*time) : std::nullopt;
    }
};

/// A timer that is enabled and not active still owes its runs, unless its condition says that it is not meant
/// to run here.
bool isTimerInUse(const ShownUnit& timer) {
    const bool isRuledOut = timer["ConditionResult"] == "no" && !timer["ConditionTimestamp"].empty();
    return isOneOf(timer["ActiveState"], "active failed") ||
           (timer["UnitFileState"].starts_with("enabled") && !isRuledOut);
}

/// The service that the timer starts. systemd names none for a timer that it could not load, so the default
/// name is used then.
std::string serviceStartedBy(const ShownUnit& timer) {
    const std::string id = timer["Id"];
    return timer["Unit"].empty() ? id.substr(0, id.rfind('.')) + ".service" : timer["Unit"];
}

/// How the service's last run ended, or empty if the manager does not know. `Result` alone says "success" of
/// a service that never ran, that was killed by SIGTERM, or whose failure was reset.
std::string lastResultOf(const ShownUnit& service) {
    if (!isOneOf(service["ActiveState"], "inactive failed") || service["InvocationID"].empty() ||
        isOneOf(service["Result"], "exec-condition start-limit-hit"))
        return {};
    if (service["Result"] != "success")
        return service["Result"];
    if (service["ExecMainCode"] == std::to_string(CLD_KILLED))
        return "signal";
    const bool exitedWell =
        service["ExecMainCode"] == std::to_string(CLD_EXITED) && service["ExecMainStatus"] == "0";
    return exitedWell ? "success" : "";
}

class SystemdFetcher {
public:
    explicit SystemdFetcher(ConfigEntry& settings)
        : isUsers_(settings.entry().maybe("user", &json::Value::writtenBoolean).value_or(false)),
          scope_(isUsers_ ? "user" : "system"),
          systemctl_(settings, {"systemctl", "--" + scope_, "--no-pager"}),
          journalctl_(settings, {"journalctl", "--no-pager"}) {
        for (Program* program : {&systemctl_, &journalctl_}) {
            program->setVariable("LC_ALL", "C");
            program->setVariable("TZ", "UTC");
            program->setVariable("SYSTEMD_COLORS", "0");
        }
    }

    void operator()(Fetch& fetch) const {
        fetch.listsEveryJob = true;
        std::map<std::string, Instant> lastTriggers; // By service.
        for (const auto& [name, timer] : timersInUse(fetch)) {
            Instant& last = lastTriggers.try_emplace(serviceStartedBy(timer), distantPast).first->second;
            last = std::max(last, timer.timeOf("LastTriggerUSec").value_or(distantPast));
            fetch.answers.push_back(
                {fmt::format("/systemd/{}/{}", scope_, name), definitionOf(fetch, timer), "timer"});
        }
        if (lastTriggers.empty())
            return;
        std::vector<std::string> services;
        for (const auto& [service, last] : lastTriggers)
            services.push_back(service);

        // systemctl is asked before the journal, so that the journal covers every run that systemctl reports.
        const std::string remembered = triggerEntries(fetch, lastTriggers) + lastRunEntries(fetch, services);
        fetch.answers.push_back({"the journal", journalOf(fetch, services) + '\n' + remembered, "journal"});
    }

private:
    /// Runs `systemctl show`, and returns the units by id. Without `--all`, a pattern would match no inactive
    /// unit.
    std::map<std::string, ShownUnit> show(const Fetch& fetch, std::string_view properties,
                                          std::vector<std::string> units) const {
        units.insert(units.begin(), {"show", "--all", fmt::format("--property=Id,{}", properties), "--"});
        const std::string output = systemctl_.run(fetch, units).output;
        std::map<std::string, ShownUnit> shown;
        for (const std::string_view block : split(output, "\n\n")) {
            ShownUnit unit;
            for (const std::string_view line : split(block, "\n"))
                unit.properties.emplace(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
            shown.emplace(unit["Id"], unit);
        }
        return shown;
    }

    /// A pattern matches only loaded timers, so the enabled ones are also asked for by name. Targets are
    /// listed too because there are always some, and an empty list is an error to systemctl.
    std::map<std::string, ShownUnit> timersInUse(const Fetch& fetch) const {
        std::vector<std::string> names{"*.timer"};
        const std::string files =
            systemctl_.run(fetch, {"list-unit-files", "--type=timer,target", "--no-legend"}).output;
        for (const std::string_view line : split(files, "\n")) {
            const auto fields = words(line);
            const bool isEnabled = fields.size() > 1 && fields[1].starts_with("enabled");
            if (isEnabled && fields[0].ends_with(".timer") && !fields[0].ends_with("@.timer"))
                names.emplace_back(fields[0]);
        }
        std::map<std::string, ShownUnit> timers = show(
            fetch,
            "Unit,LoadState,ActiveState,UnitFileState,ConditionResult,ConditionTimestamp,LastTriggerUSec",
            std::move(names));
        std::erase_if(timers, [](const auto& each) { return !isTimerInUse(each.second); });
        return timers;
    }

    /// Returns the text of the timer's files, preceded by a `Unit=` line that overrides theirs, because
    /// systemd has resolved aliases and specifiers in it.
    std::string definitionOf(const Fetch& fetch, const ShownUnit& timer) const {
        const std::string opening = fmt::format("[Timer]\nUnit={}\n", serviceStartedBy(timer));
        const auto unreadable = [&](std::string cause) {
            std::ranges::replace(cause, '\n', ' ');
            return fmt::format("{}{}={}\n", opening, importers::unreadableTimerKey, cause);
        };
        if (const std::string state = timer["LoadState"]; isOneOf(state, "bad-setting error not-found"))
            return unreadable(fmt::format("systemd could not load {}: {}", timer["Id"], state));
        const Result<std::string> text = catching([&] {
            return systemctl_.run(fetch, {"cat", "--", timer["Id"]}).output;
        });
        if (!text && (fetch.deadline.passed() || fetch.stop.stop_requested()))
            throw Refusal(text.error());
        if (!text)
            return unreadable(text.error().message);
        if (!contains(*text, "[Timer]"))
            return unreadable(fmt::format("systemctl cat shows no [Timer] section of {}", timer["Id"]));
        return opening + *text;
    }

    std::string unitField() const { return isUsers_ ? "USER_UNIT" : "UNIT"; }

    static Instant journalStart(const Fetch& fetch) {
        return std::chrono::floor<std::chrono::seconds>(
            fetch.since() > distantPast ? fetch.since() : fetch.now - std::chrono::days(40));
    }

    Json managersWord(std::string_view word, const std::string& service, Instant at) const {
        return {{"__REALTIME_TIMESTAMP", fmt::format("{}000", at.time_since_epoch().count())},
                {"_UID", std::to_string(getuid())},
                {unitField(), service},
                {importers::managers_word::key, word}};
    }

    /// Makes a journal entry for each service's last trigger. Triggers older than the journal query are
    /// skipped, since they would look like runs that left no trace.
    std::string triggerEntries(const Fetch& fetch, const std::map<std::string, Instant>& lastTriggers) const {
        std::string entries;
        for (const auto& [service, at] : lastTriggers)
            if (at >= journalStart(fetch))
                entries +=
                    json::compact(managersWord(importers::managers_word::triggered, service, at)) + '\n';
        return entries;
    }

    /// Makes a journal entry for the end of each service's last run, which systemd remembers even if it
    /// logged nothing.
    std::string lastRunEntries(const Fetch& fetch, const std::vector<std::string>& services) const {
        std::string entries;
        for (const auto& [name, service] : show(fetch,
                                                "ActiveState,InvocationID,Result,ExecMainCode,ExecMainStatus,"
                                                "InactiveExitTimestamp,ExecMainExitTimestamp",
                                                services)) {
            const std::optional<Instant> start = service.timeOf("InactiveExitTimestamp");
            const std::optional<Instant> end = service.timeOf("ExecMainExitTimestamp");
            const std::string result = lastResultOf(service);
            if (result.empty() || !start || end < start || *end < fetch.since())
                continue;
            Json entry = managersWord(importers::managers_word::ended, name, *end);
            entry["INVOCATION_ID"] = service["InvocationID"];
            entry["UNIT_RESULT"] = result;
            entry[std::string(importers::managers_word::startKey)] = formatInstant(*start);
            entries += json::compact(entry) + '\n';
        }
        return entries;
    }

    std::string journalOf(const Fetch& fetch, const std::vector<std::string>& services) const {
        std::vector<std::string> arguments{
            "--" + scope_, "--output=json", "--all",
            fmt::format("--since=@{}", journalStart(fetch).time_since_epoch() / std::chrono::seconds(1))};
        for (const std::string& service : services)
            arguments.push_back(unitField() + '=' + service);
        process::Finished read = journalctl_.run(fetch, arguments);
        // journalctl leaves out what it may not read, with only a warning.
        if (contains(read.error, "No journal files") ||
            (!isUsers_ && contains(read.error, "not seeing messages")))
            failPoll("the journal cannot be read: " + shortened(trimmed(read.error), 300),
                     "Add this account to the group systemd-journal.");
        return std::move(read.output);
    }

    bool isUsers_;
    std::string scope_; ///< `user` or `system`.
    Program systemctl_;
    Program journalctl_;
};

} // namespace

const SourceKind systemdKind{"systemd", "user env", makeFetcher<SystemdFetcher>};

} // namespace stillgreen::sources
