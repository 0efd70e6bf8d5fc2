#include "app/lanes/setting_flags.h"

#include "core/time/duration.h"

#include <algorithm>

namespace stillgreen {
namespace {

using Type = JsonForm::Type;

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

template <class Member>
constexpr JsonForm::Type jsonTypeOf() {

    return repeats<Member>                                        ? Type::Texts
           : std::same_as<Member, bool>                           ? Type::Flag
           : std::same_as<Member, std::int64_t>                   ? Type::Integer
           : std::same_as<Member, std::optional<Instant>>         ? Type::Time
           : std::convertible_to<Member, std::optional<Duration>> ? Type::Length
                                                                  : Type::Text;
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

Hosts hostsFrom(std::span<const std::string> given) {
    std::vector<std::string> names;
    for (const std::string& list : given)
        for (const std::string_view name : split(list, ","))
            if (!trimmed(name).empty())
                names.emplace_back(trimmed(name));
    return names.empty()       ? Hosts()
           : names.size() == 1 ? Hosts::called(names.front())
                               : Hosts{Hosts::Rule::Listed, names};
}

template <class Item>
Result<std::vector<Item>> eachOf(const Call& call, std::string_view flag,
                                 Result<Item> (*parse)(std::string_view)) {
    std::vector<Item> items;
    for (const std::string& text : call.list(flag))
        items.push_back(
            TRY(parse(text).map_error([&](Problem problem) { return atPath(std::move(problem), flag); })));
    return items;
}

/// Of a flag that was given.
template <class Member>
Result<Member> valueOf(const Call& call, std::string_view flag) {
    if constexpr (std::same_as<Member, std::vector<std::string>>)
        return call.list(flag);
    else if constexpr (std::same_as<Member, std::vector<Condition>>)
        return eachOf(call, flag, Condition::parse);
    else if constexpr (std::same_as<Member, std::vector<MaintenanceWindow>>)
        return eachOf(call, flag, windowFrom);
    else if constexpr (std::same_as<Member, Hosts>)
        return hostsFrom(call.list(flag));
    else if constexpr (std::same_as<Member, std::string>)
        return call.text(flag);
    else if constexpr (std::same_as<Member, bool>)
        return true;
    else if constexpr (std::same_as<Member, std::int64_t>)
        return *TRY(call.integer(flag, 1, maxRunsInARow));
    else if constexpr (Named<Member>)
        return call.choice(flag, Member());
    else if constexpr (std::same_as<Member, std::optional<Instant>>)
        return call.instant(flag);
    else
        return *TRY(call.duration(flag));
}

} // namespace

std::vector<Parameter> withSettingFlags(std::vector<Parameter> others, SettingFlags which) {
    // A parameter only refers to its help, so the texts are kept for good.
    static const std::map<std::string_view, std::string> helps = [] {
        std::map<std::string_view, std::string> byKey;
        forEachSetting([&](auto member, const SettingName& name) {
            byKey[name.key] = helpFor(name, WrittenSettings().*member);
        });
        return byKey;
    }();
    std::vector<Parameter> flags;
    forEachSetting([&]<class Member, class Owner>(Member Owner::* /*member*/, const SettingName& name) {
        const bool recurs = std::same_as<Owner, Timing> && name.key != "dueAt";
        if (which == SettingFlags::All || recurs)
            flags.push_back({name.flag,
                             name.value,
                             helps.at(name.key),
                             repeats<Member> ? Parameter::Count::Any : Parameter::Count::Optional,
                             {name.key, jsonTypeOf<Member>()}});
    });
    others.insert(std::ranges::find_if_not(others, &Parameter::isPositional), flags.begin(), flags.end());
    return others;
}

Result<SettingsPatch> patchFrom(const Call& call) {
    SettingsPatch patch;
    TRY(catching([&] {
        forEachSetting([&]<class Member, class Owner>(Member Owner::*member, const SettingName& name) {
            if (!call.has(name.flag))
                return;
            patch.values.*member = orRefuse(valueOf<Member>(call, name.flag));
            patch.given.emplace(name.key);
        });
    }));
    if (call.has("--tz") || call.has("tz")) {
        patch.values.tz = call.has("tz") ? call.text("tz") : call.zone().name();
        patch.given.emplace("tz");
    }
    if (Result<LaneSettings> parsed = patch.values.parsed(); !parsed) {
        parsed.error().where.path.insert(0, parsed.error().where.path.empty() ? "" : "--");
        return fail(parsed.error());
    }
    return patch;
}

Result<LaneSettings> settingsFrom(const Call& call) {
    auto [written, given, withdrawn] = TRY(patchFrom(call));
    const bool takesLocalZone = !given.contains("tz") && !call.isRemote();
    if (takesLocalZone)
        written.tz = TRY(Zone::local()).name();
    LaneSettings settings = TRY(written.parsed());
    if (takesLocalZone && settings.schedule.zone().name() == written.tz)
        call.remark("no --tz was given, so the zone is this machine's: " + written.tz);
    return settings;
}

} // namespace stillgreen
