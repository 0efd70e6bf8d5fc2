#include "app/lanes/setting_flags.h"

#include "app/present/lane_words.h"
#include "core/events/settings_json.h"
#include "core/time/duration.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

template <class Member>
constexpr bool repeats = std::same_as<Member, Hosts> || requires(Member list) {
    list.emplace_back();
};

template <class Member>
std::string helpFor(const SettingName& name, const Member& byDefault) {
    if constexpr (std::same_as<Member, Duration>)
        return std::string(name.help) + " By default " + formatDuration(byDefault) + '.';
    else if constexpr (std::same_as<Member, std::int64_t>)
        return std::string(name.help) + " By default " + std::to_string(byDefault) + '.';
    else
        return std::string(name.help) +
               (repeats<Member> && !std::same_as<Member, Hosts> ? " May be repeated." : "");
}

/// `0 1 * * WED for 4h`, or `Wed 01:00 for 4h`.
Result<MaintenanceWindow> windowFrom(std::string_view text) {
    const std::size_t joint = text.rfind(" for ");
    const Result<Duration> length =
        parseDuration(joint != std::string_view::npos ? trimmed(text.substr(joint + 5)) : "");
    if (!length || *length == Duration::zero())
        return fail(ProblemCode::Usage, "expected an expression and a length, found " + inQuotes(text),
                    "Write it like '0 1 * * WED for 4h' or 'Wed 01:00 for 4h'.");
    const std::string_view starts = trimmed(text.substr(0, joint));
    MaintenanceWindow window{.length = *length};
    (starts.starts_with('@') || words(starts).size() >= 5 ? window.cron : window.calendar) = starts;
    return window;
}

/// Adds `any`, `each`, or names with commas between them.
void addHosts(Hosts& hosts, std::string_view text) {
    for (const std::string_view written : split(text, ",")) {
        const std::string_view name = trimmed(written);
        if (!name.empty() && hosts.names.empty())
            hosts = Hosts::called(name);
        else if (!name.empty())
            hosts.names.emplace_back(name);
    }
}

template <class Member>
Result<void> addParsed(Member& member, const std::string& text) {
    if constexpr (std::same_as<Member, Hosts>)
        addHosts(member, text);
    else if constexpr (std::same_as<Member, std::vector<Condition>>)
        member.push_back(TRY(Condition::parse(text)));
    else if constexpr (std::same_as<Member, std::vector<MaintenanceWindow>>)
        member.push_back(TRY(windowFrom(text)));
    else
        member = TRY(Zone::called(text)).name();
    return {};
}

/// For a setting that has a notation of its own.
template <class Member>
Argument writtenSetting(const Accessor<SettingsPatch>& patch, const Accessor<Member>& member,
                        std::string_view key) {
    const auto parse = [member](Request& request, const std::string& text) {
        return addParsed(member.in(request), text);
    };
    const auto texts = [patch, key](Request& request) {
        const Json value = toJson(patch.in(request))[key];
        std::vector<std::string> all;
        std::ranges::transform(value, std::back_inserter(all), settingInWords);
        return all;
    };
    return Argument::parsedBy(parse, texts, repeats<Member>);
}

template <class Member>
Argument plainSetting(const Accessor<SettingsPatch>& patch, const Accessor<Member>& member,
                      std::string_view key) {
    if constexpr (std::same_as<Member, Hosts> || std::same_as<Member, std::vector<Condition>> ||
                  std::same_as<Member, std::vector<MaintenanceWindow>>)
        return writtenSetting(patch, member, key);
    else if constexpr (std::same_as<Member, std::string>)
        return key == "tz" ? writtenSetting(patch, member, key) : Argument(member);
    else if constexpr (std::same_as<Member, std::int64_t>)
        return between(1, maxRunsInARow, member);
    else
        return member;
}

/// `argument`, which now also notes in the patch that its setting was given.
Argument notedIn(const Accessor<SettingsPatch>& patch, Argument argument, std::string_view key) {
    argument.set = [=, set = argument.set](Request& request, Argument::Scalar value) {
        patch.in(request).given.emplace(key);
        return set(request, std::move(value));
    };
    argument.get = [=, get = argument.get](Request& request) {
        return patch.in(request).given.contains(key) ? get(request) : std::vector<Argument::Scalar>();
    };
    return argument;
}

} // namespace

Parameters withSettingFlags(const Accessor<SettingsPatch>& patch, Parameters others, SettingFlags which) {
    // A parameter only refers to its help, so the texts are kept for good.
    static const std::map<std::string_view, std::string> helps = [] {
        std::map<std::string_view, std::string> byKey;
        forEachSetting([&](auto member, const SettingName& name) {
            byKey[name.key] = helpFor(name, WrittenSettings().*member);
        });
        return byKey;
    }();
    Parameters flags;
    forEachSetting([&]<class Member, class Owner>(Member Owner::*member, const SettingName& name) {
        const bool recurs = std::same_as<Owner, Timing> && name.key != "dueAt";
        if (which != SettingFlags::All && !recurs)
            return;
        const Argument argument =
            plainSetting(patch, patch.part(&SettingsPatch::values).part(member), name.key);
        const bool isZone = name.key == "tz";
        flags.push_back({notedIn(patch, argument, name.key),
                         isZone ? "--tz" : name.flag,
                         isZone ? "ZONE" : name.value,
                         helps.at(name.key),
                         {name.key}});
    });
    others.insert(std::ranges::find_if_not(others, &Parameter::isPositional), flags.begin(), flags.end());
    return others;
}

Result<LaneSettings> parsedSettings(const WrittenSettings& written) {
    return written.parsed().map_error([](Problem problem) {
        if (!problem.where.path.empty())
            problem.where.path.insert(0, "--");
        return problem;
    });
}

Result<WholeSettings> wholeSettingsOf(const SettingsPatch& patch, const Options& options) {
    WrittenSettings written = patch.values;
    WholeSettings whole;
    if (!patch.given.contains("tz") && !options.localZone.empty()) {
        written.tz = TRY(Zone::called(options.localZone)).name();
        if (!written.cron.empty() || !written.calendar.empty() || !written.rrule.empty() ||
            !written.holidays.empty() || !written.maintenance.empty())
            whole.notes.push_back("no --tz was given, so the zone is this machine's: " + written.tz);
    }
    whole.settings = TRY(parsedSettings(written));
    return whole;
}

} // namespace stillgreen
