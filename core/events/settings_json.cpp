#include "core/events/settings_json.h"

#include "core/events/fields.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using json::Value;

MaintenanceWindow readWindow(const Value& value) {
    value.allowKeys({"cron", "calendar", "for"});
    MaintenanceWindow window{std::string(value.textAt("cron")), std::string(value.textAt("calendar")),
                             value.at("for").duration()};
    if (window.cron.empty() == window.calendar.empty() || window.length <= Duration::zero())
        value.refuse("a window has either cron or calendar, and a length",
                     R"(Write it like {"cron": "0 1 * * WED", "for": "4h"}.)");
    return window;
}

Hosts readHosts(const Value& value) {
    if (!value.is(json::Kind::Array))
        return Hosts::called(value.text());
    if (value.size() == 0)
        value.refuse("this list names no host", "Give names, or any, or each.");
    return {Hosts::Rule::Listed, value.list(&Value::string)};
}

/// Reads the value of one setting. Where a list is expected, a single item is accepted too.
template <class Member>
Member readSetting(const Value& value, Spelling spelling) {
    if constexpr (fields::isA<Member, std::vector>) {
        const auto item = [&](const Value& each) {
            if constexpr (std::same_as<Member, std::vector<std::string>>)
                return each.string();
            else
                return readSetting<typename Member::value_type>(each, spelling);
        };
        return value.is(json::Kind::Array) ? value.list(item) : Member{item(value)};
    } else if constexpr (std::same_as<Member, Condition>) {
        return value.orRefuse(Condition::parse(value.text()));
    } else if constexpr (std::same_as<Member, MaintenanceWindow>) {
        return readWindow(value);
    } else if constexpr (std::same_as<Member, Hosts>) {
        return readHosts(value);
    } else if constexpr (std::same_as<Member, bool>) {
        return spelling == Spelling::Typed ? value.boolean() : value.writtenBoolean();
    } else if constexpr (std::same_as<Member, std::int64_t>) {
        return spelling == Spelling::Typed ? value.integer() : value.writtenInteger();
    } else {
        return fields::read<Member>(value);
    }
}

template <class Member>
void writeSetting(std::string& line, const Member& member) {
    if constexpr (fields::isA<Member, std::vector>) {
        line += '[';
        for (const auto& item : member)
            writeSetting(line.append(&item == member.data() ? "" : ","), item);
        line += ']';
    } else if constexpr (std::same_as<Member, Condition>) {
        fields::write(line, member.text);
    } else if constexpr (std::same_as<Member, MaintenanceWindow>) {
        fields::write(line.append(member.cron.empty() ? R"({"calendar":)" : R"({"cron":)"),
                      member.cron + member.calendar);
        fields::write(fields::withKey(line, "for"), member.length);
        line += '}';
    } else if constexpr (std::same_as<Member, Hosts>) {
        if (member.rule == Hosts::Rule::Listed)
            fields::write(line, member.names);
        else if (member.rule == Hosts::Rule::Any)
            line += R"("any")";
        else if (member.rule == Hosts::Rule::Each)
            line += R"("each")";
        else
            line += "null";
    } else {
        fields::write(line, member);
    }
}

/// Iterates over the object's keys and not over all settings, since most declarations give only a few.
WrittenSettings readMembers(const Value& object, Spelling spelling) {
    WrittenSettings written;
    object.forEachMember([&](std::string_view key, const Value& value) {
        forEachSetting([&]<class Member, class Owner>(Member Owner::*member, const SettingName& name) {
            if (name.key == key && !value.is(json::Kind::Null))
                written.*member = readSetting<Member>(value, spelling);
        });
        if (written.tz.empty())
            value.string();
    });
    return written;
}

void writeMembers(const SettingsPatch& patch, std::string& line) {
    forEachSetting([&]<class Member, class Owner>(Member Owner::*member, const SettingName& name) {
        if (!patch.given.contains(name.key)) {
            if (patch.withdrawn.contains(name.key))
                fields::withKey(line, name.key) += "null";
            return;
        }
        // A schedule with one expression is written as a string, and not as a list.
        if constexpr (std::same_as<Owner, Timing> && fields::isA<Member, std::vector>)
            if ((patch.values.*member).size() == 1 && name.key != "holidays")
                return writeSetting(fields::withKey(line, name.key), (patch.values.*member).front());
        writeSetting(fields::withKey(line, name.key), patch.values.*member);
    });
}

} // namespace

LaneSettings readSettings(const Value& object) {
    return object.orRefuse(readMembers(object, Spelling::Typed).parsed());
}

SettingsPatch readPatch(const Value& object, Spelling spelling) {
    object.allowKeys(settingKeys());
    SettingsPatch patch{readMembers(object, spelling)};
    object.orRefuse(patch.values.parsed());
    object.forEachMember([&](std::string_view key, const Value& value) {
        (value.is(json::Kind::Null) ? patch.withdrawn : patch.given).emplace(key);
    });
    return patch;
}

SettingsPatch patchOf(const LaneSettings& settings) {
    SettingsPatch patch{WrittenSettings::of(settings)};
    patch.given = differencesBetween(patch.values, {});
    patch.given.emplace("tz");
    return patch;
}

void writeSettings(const LaneSettings& settings, std::string& line) {
    writeMembers(patchOf(settings), line);
}

std::string patchText(const SettingsPatch& patch) {
    std::string members;
    writeMembers(patch, members);
    return '{' + members.erase(0, 1) + '}';
}

Json toJson(const SettingsPatch& patch) {
    return Json::parse(patchText(patch));
}

} // namespace stillgreen
