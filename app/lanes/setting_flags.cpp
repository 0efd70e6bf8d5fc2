#include "app/lanes/setting_flags.h"

#include "core/time/duration.h"

#include <algorithm>

namespace stillgreen {
namespace {

template <class Member>
constexpr bool isList = std::same_as<Member, std::vector<std::string>>;

template <class Member>
std::string helpFor(const SettingName& name, const Member& byDefault) {
    if constexpr (std::same_as<Member, Duration>)
        return std::string(name.help) + " By default " + formatDuration(byDefault) + '.';
    else
        return std::string(name.help) + (isList<Member> ? " May be repeated." : "");
}

/// Of a flag that was given.
template <class Member>
Result<Member> valueOf(const Call& call, std::string_view flag) {
    if constexpr (isList<Member>)
        return call.list(flag);
    else if constexpr (std::same_as<Member, std::string>)
        return call.text(flag);
    else if constexpr (std::same_as<Member, bool>)
        return true;
    else if constexpr (Named<Member>)
        return call.choice(flag, Member());
    else if constexpr (std::same_as<Member, std::optional<HostRule>>)
        return TRY(call.choice(flag, HostRule::Any));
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
        if (!name.flag.empty() && (which == SettingFlags::All || recurs))
            flags.push_back({name.flag, name.value, helps.at(name.key),
                             isList<Member> ? Parameter::Count::Any : Parameter::Count::Optional});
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
    if (call.has("--tz")) {
        patch.values.tz = call.zone().name();
        patch.given.emplace("tz");
    }
    if (Result<LaneSettings> parsed = patch.values.parsed(); !parsed) {
        parsed.error().where.path.insert(0, parsed.error().where.path.empty() ? "" : "--");
        return fail(parsed.error());
    }
    return patch;
}

Result<LaneSettings> settingsFrom(const Call& call) {
    WrittenSettings written = TRY(patchFrom(call)).values;
    if (!call.has("--tz"))
        written.tz = TRY(Zone::local()).name();
    LaneSettings settings = TRY(written.parsed());
    if (!call.has("--tz") && settings.schedule.zone().name() == written.tz)
        call.remark("no --tz was given, so the zone is this machine's: " + written.tz);
    return settings;
}

} // namespace stillgreen
