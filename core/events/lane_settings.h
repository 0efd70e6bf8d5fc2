#pragma once

#include "core/events/metrics.h"
#include "core/time/schedule.h"

#include <set>

/// A lane's settings. To add one, give it a member, which has its type and default, and a row in
/// `forEachSetting`. Its JSON, its flag and its help all follow from those.
namespace stillgreen {

/// The rule for a lane that runs on several hosts.
struct Hosts {
    enum class Rule {
        WorstOfSlot, ///< Every host that ran for the deciding due time must have succeeded.
        Any,         ///< A success on one host makes up for a failure on another.
        Each,        ///< Every host that has ever run is expected at each due time.
        Listed,      ///< Every host in `names` is expected at each due time.
    };

    Rule rule = Rule::WorstOfSlot;
    std::vector<std::string> names;

    /// The rule for a single word: `any`, `each`, or else a list of that one host name.
    [[nodiscard]] static Hosts called(std::string_view word) {
        if (word == "any")
            return {Rule::Any};
        if (word == "each")
            return {Rule::Each};
        return {Rule::Listed, {std::string(word)}};
    }

    bool areJudgedApart() const { return rule == Rule::Each || rule == Rule::Listed; }
    bool operator==(const Hosts&) const = default;
};

/// A recurring pause.
struct MaintenanceWindow {
    std::string cron; ///< Exactly one of `cron` and `calendar` is set.
    std::string calendar;
    Duration length{0};
    Schedule starts; ///< The parsed expression, in the lane's zone. WrittenSettings::parsed sets it.

    bool operator==(const MaintenanceWindow& other) const {
        return cron == other.cron && calendar == other.calendar && length == other.length;
    }
};

/// Whether the keywords in a ping's body decide what the ping means, as they can in Healthchecks, and what
/// becomes of a ping that has none of them.
enum class PingFilter { None, Ignore, Fail };

constexpr auto namesOf(PingFilter /*tag*/) {
    return nameList("none", "ignore", "fail");
}

struct LaneSettings {
    std::string label; ///< If empty, the lane is shown by its id.
    Schedule schedule;
    Duration grace = std::chrono::minutes(10);
    Duration maxRuntime = std::chrono::hours(1);
    Duration early = std::chrono::minutes(5);
    std::optional<Duration> minRuntime;
    std::optional<Duration> validFor;
    bool maySkip = false;
    Hosts hosts;
    std::vector<Condition> require;
    std::vector<std::string> successKeywords;
    std::vector<std::string> failureKeywords;
    std::vector<std::string> needs;
    std::vector<MaintenanceWindow> maintenance;

    // The server applies the next three settings when a ping arrives.
    bool postOnly = false;
    PingFilter pingFilter = PingFilter::None;
    std::vector<std::string> startKeywords;

    // The settings below never affect a lane's state.
    std::vector<std::string> tiles; ///< The tiles that are about this lane, each as `DASHBOARD/TILE`.
    std::vector<std::string> tags;
    std::string owner;
    std::string runbook;
    std::string description;
    std::int64_t alertAfter = 1;
    Duration alertDelay{0};
    std::int64_t recoverAfter = 1;

    bool operator==(const LaneSettings&) const = default;
};

/// How long a success stays valid on a lane with neither a schedule nor `validFor`, until the lane has run
/// often enough to show its rhythm.
inline constexpr Duration unscheduledValidity = std::chrono::days(7);

/// The settings as a user writes them: the schedule's parts are unparsed, and sit beside the other keys.
struct WrittenSettings : LaneSettings, Timing {
    [[nodiscard]] static WrittenSettings of(const LaneSettings& settings) {
        return {settings, settings.schedule.timing()};
    }

    /// Parses the schedule and the windows. A problem's path is the key at fault.
    [[nodiscard]] Result<LaneSettings> parsed() const;
};

/// How a setting is named to users.
struct SettingName {
    std::string_view key;
    std::string_view flag;  ///< Empty for the zone, which is the `--tz` of every command.
    std::string_view value; ///< What help calls the flag's value; empty for a switch.
    std::string_view help;  ///< For a duration, the default value is appended to this text.
};

/// Calls `visit(member, name)` for each setting, in the order of their keys in JSON. `member` can be
/// applied to a WrittenSettings.
void forEachSetting(const auto& visit) {
    visit(&LaneSettings::label, {"label", "--label", "TEXT", "A name for people."});
    visit(&Timing::cron, {"cron", "--cron", "EXPRESSION", "Five cron fields, or @daily and the like."});
    visit(&Timing::calendar, {"calendar", "--calendar", "EXPRESSION", "A systemd OnCalendar expression."});
    visit(&Timing::rrule,
          {"rrule", "--rrule", "RECURRENCE",
           "An RFC 5545 recurrence, as 'DTSTART:20260601T090000 RRULE:FREQ=WEEKLY;INTERVAL=2'."});
    visit(&Timing::every, {"every", "--every", "DURATION", "An interval, counted from the last run."});
    visit(&Timing::dueAt, {"dueAt", "--due-at", "TIME", "One due time, in place of a recurring schedule."});
    visit(&Timing::tz, {"tz", "", "", "The IANA zone of the schedule and the windows."});
    visit(&Timing::dialect, {"dialect", "--dialect", "NAME",
                             "Whose --cron it is: debian (the default), kubernetes, gitlab, airflow, "
                             "pg_cron, prefect or temporal."});
    visit(&Timing::holidays,
          {"holidays", "--holidays", "LIST", "A list of days on which it does not run, from a lanes file."});
    visit(&Timing::onHoliday, {"onHoliday", "--on-holiday", "skip|next|previous",
                               "A due time on a holiday is dropped (the default), or moves to the next or "
                               "the previous working day."});
    visit(&LaneSettings::grace, {"grace", "--grace", "DURATION", "Time allowed to start."});
    visit(&LaneSettings::maxRuntime,
          {"maxRuntime", "--max-runtime", "DURATION", "Time allowed to finish, once started."});
    visit(&LaneSettings::early, {"early", "--early", "DURATION", "Allowance for a fast clock."});
    visit(&LaneSettings::minRuntime,
          {"minRuntime", "--min-runtime", "DURATION", "A quicker success is suspect."});
    visit(&LaneSettings::validFor,
          {"validFor", "--valid-for", "DURATION",
           "How long a success vouches. With no schedule, its own rhythm decides by default."});
    visit(&LaneSettings::maySkip, {"maySkip", "--may-skip", "", "Skipping a due time is normal here."});
    visit(&LaneSettings::hosts, {"hosts", "--hosts", "any|each|NAME,…",
                                 "Any one host will do; or each, or each of these, owes its own run."});
    visit(&LaneSettings::require, {"require", "--require", "CONDITION",
                                   "What a success has to satisfy, as 'rows >= 1000' or 'duration < 20m'."});
    visit(&LaneSettings::successKeywords, {"successKeywords", "--success-keyword", "TEXT",
                                           "A success has to have one of these in its output."});
    visit(&LaneSettings::failureKeywords,
          {"failureKeywords", "--failure-keyword", "TEXT", "A success must not have this in its output."});
    visit(&LaneSettings::postOnly, {"postOnly", "--post-only", "",
                                    "Only a POST counts as a ping, so that a link preview is no success."});
    visit(&LaneSettings::pingFilter,
          {"pingFilter", "--ping-filter", "none|ignore|fail",
           "Keywords decide what a ping means, and a ping with none of them is ignored, or fails."});
    visit(&LaneSettings::startKeywords, {"startKeywords", "--start-keyword", "TEXT",
                                         "Under --ping-filter, a ping with this in its body is a start."});
    visit(&LaneSettings::needs, {"needs", "--needs", "LANE", "A lane whose work this one reads."});
    visit(&LaneSettings::maintenance,
          {"maintenance", "--maintenance", "WINDOW",
           "A recurring pause: a cron or OnCalendar expression and a length, as '0 1 * * WED for 4h'."});
    visit(&LaneSettings::tiles, {"tiles", "--tile", "DASHBOARD/TILE",
                                 "A tile that is about this lane, where their names do not match."});
    visit(&LaneSettings::tags, {"tags", "--tag", "TAG", "For selectors and routes."});
    visit(&LaneSettings::owner, {"owner", "--owner", "NAME", "Who looks after it."});
    visit(&LaneSettings::runbook, {"runbook", "--runbook", "LINK", "What to read when it is in trouble."});
    visit(&LaneSettings::description, {"description", "--description", "TEXT", "What it is for."});
    visit(&LaneSettings::alertAfter,
          {"alertAfter", "--alert-after", "N", "How many bad runs in a row open an incident."});
    visit(&LaneSettings::alertDelay,
          {"alertDelay", "--alert-delay", "DURATION", "How long trouble has to last to open one."});
    visit(&LaneSettings::recoverAfter,
          {"recoverAfter", "--recover-after", "N", "How many good runs in a row close one."});
}

/// The largest value allowed for `alertAfter` and `recoverAfter`.
inline constexpr std::int64_t maxRunsInARow = 1000;

/// The JSON key of every setting, in the order of `forEachSetting`.
[[nodiscard]] std::span<const std::string_view> settingKeys();

/// A partial set of settings, which overrides those of a declaration.
struct SettingsPatch {
    using Keys = std::set<std::string, std::less<>>;

    WrittenSettings values; ///< Only the settings named in `given` are meaningful.
    Keys given;
    Keys withdrawn; ///< The keys for which this patch cancels earlier patches.

    /// Whether the patch sets `cron`, `calendar`, `rrule`, `every` or `dueAt`.
    bool givesSchedule() const;

    /// Whether the patch sets or withdraws a part of the schedule, or the maintenance windows.
    bool changesDueTimes() const;

    /// Merges a later patch into this one. A schedule of one kind replaces a schedule of any other kind.
    void add(const SettingsPatch& later);
    [[nodiscard]] LaneSettings appliedTo(const LaneSettings& declared) const;

    /// A key on which the two patches disagree, so that their order would matter. Empty if there is none.
    [[nodiscard]] std::string_view conflictWith(const SettingsPatch& other) const;
};

/// The keys whose values differ.
[[nodiscard]] SettingsPatch::Keys differencesBetween(const WrittenSettings& one,
                                                     const WrittenSettings& other);

/// The keys to record as chosen by the person who gave this patch. A cron, calendar or rrule expression
/// depends on its zone and dialect, so choosing one also chooses those.
[[nodiscard]] std::vector<std::string> chosenKeys(const SettingsPatch& patch);

} // namespace stillgreen
