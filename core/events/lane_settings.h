#pragma once

#include "core/time/schedule.h"

#include <set>

/// A lane's settings. To add one, give it a member, which has its type and default, and a row in
/// `forEachSetting`. Its JSON, its flag and its help all follow from those.
namespace stillgreen {

/// By default, each host that ran for a due time has to have succeeded.
enum class HostRule { Any };

constexpr auto namesOf(HostRule /*tag*/) {
    return nameList("any");
}

struct LaneSettings {
    std::string label; ///< Empty if the id serves.
    Schedule schedule;
    Duration grace = std::chrono::minutes(10);
    Duration maxRuntime = std::chrono::hours(1);
    Duration early = std::chrono::minutes(5);
    std::optional<Duration> minRuntime;
    std::optional<Duration> validFor;
    bool maySkip = false;
    std::optional<HostRule> hosts;

    bool operator==(const LaneSettings&) const = default;
};

/// How long a success vouches on a lane that has neither a schedule nor `validFor`.
inline constexpr Duration unscheduledValidity = std::chrono::days(7);

/// The settings as they are written, with the parts of the schedule beside the others.
struct WrittenSettings : LaneSettings, Timing {
    [[nodiscard]] static WrittenSettings of(const LaneSettings& settings) {
        return {settings, settings.schedule.timing()};
    }

    /// Parses the schedule. A problem's path is the key at fault.
    [[nodiscard]] Result<LaneSettings> parsed() const {
        LaneSettings settings = *this;
        settings.schedule = TRY(Schedule::from(*this));
        return settings;
    }
};

/// How a setting is named to users.
struct SettingName {
    std::string_view key;
    std::string_view flag;  ///< Empty for the zone, which is the `--tz` of every command.
    std::string_view value; ///< What help calls the flag's value; empty for a switch.
    std::string_view help;  ///< The default of a duration is added to it.
};

/// Calls `visit(member, name)` for each setting, in the order of their keys in JSON. `member` can be
/// applied to a WrittenSettings.
void forEachSetting(const auto& visit) {
    visit(&LaneSettings::label, {"label", "--label", "TEXT", "A name for people."});
    visit(&Timing::cron, {"cron", "--cron", "EXPRESSION", "Five cron fields, or @daily and the like."});
    visit(&Timing::calendar, {"calendar", "--calendar", "EXPRESSION", "A systemd OnCalendar expression."});
    visit(&Timing::every, {"every", "--every", "DURATION", "An interval, counted from the last run."});
    visit(&Timing::dueAt, {"dueAt", "--due-at", "TIME", "One due time, in place of a recurring schedule."});
    visit(&Timing::tz, {"tz"});
    visit(&Timing::dialect,
          {"dialect", "--dialect", "NAME", "Of --cron: debian (the default) or kubernetes."});
    visit(&LaneSettings::grace, {"grace", "--grace", "DURATION", "Time allowed to start."});
    visit(&LaneSettings::maxRuntime,
          {"maxRuntime", "--max-runtime", "DURATION", "Time allowed to finish, once started."});
    visit(&LaneSettings::early, {"early", "--early", "DURATION", "Allowance for a fast clock."});
    visit(&LaneSettings::minRuntime,
          {"minRuntime", "--min-runtime", "DURATION", "A quicker success is suspect."});
    visit(&LaneSettings::validFor, {"validFor", "--valid-for", "DURATION",
                                    "How long a success vouches. With no schedule, 7d by default."});
    visit(&LaneSettings::maySkip, {"maySkip", "--may-skip", "", "Skipping a due time is normal here."});
    visit(&LaneSettings::hosts,
          {"hosts", "--hosts", "any", "A success on one host mends a failure on another."});
}

/// Some of the settings, to be laid over others.
struct SettingsPatch {
    using Keys = std::set<std::string, std::less<>>;

    WrittenSettings values; ///< Only those of `given` mean anything.
    Keys given;
    Keys withdrawn; ///< Earlier patches no longer count for these.

    /// Takes in a later patch. One kind of schedule replaces the others.
    void add(const SettingsPatch& later);
    [[nodiscard]] LaneSettings appliedTo(const LaneSettings& declared) const;

    /// A key on which the two differ, so that their order would matter; else empty.
    [[nodiscard]] std::string_view conflictWith(const SettingsPatch& other) const;
};

/// The keys whose values differ.
[[nodiscard]] SettingsPatch::Keys differencesBetween(const WrittenSettings& one,
                                                     const WrittenSettings& other);

} // namespace stillgreen
