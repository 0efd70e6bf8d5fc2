#include "app/lanes/lanes_file.h"
#include "core/base/text.h"
#include "core/json/array.h"
#include "snapshots/documents/calendar_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

/// YAML reads a name such as `007` as a number, so an editor has to allow those too.
Json nameSchema() {
    return {{"type", {"string", "number", "boolean"}}};
}

Json durationSchema() {
    return {{"type", {"string", "integer"}}, {"pattern", "^(0|([0-9.]+ ?(ms|[smhdw]) ?)+)$"}};
}

Json oneOrMany(const Json& item) {
    return {{"anyOf", {item, {{"type", "array"}, {"items", item}}}}};
}

template <class Member>
Json schemaOfSetting() {
    const Json text{{"type", "string"}};
    if constexpr (std::same_as<Member, std::vector<MaintenanceWindow>>)
        return oneOrMany({{"type", "object"},
                          {"properties", {{"cron", text}, {"calendar", text}, {"for", durationSchema()}}},
                          {"required", Json::array({"for"})},
                          {"minProperties", 2},
                          {"maxProperties", 2},
                          {"additionalProperties", false}});
    else if constexpr (std::same_as<Member, std::vector<Condition>>)
        return oneOrMany({{"type", "string"}, {"pattern", "^[^<>=!]+(<=|>=|==|!=|<|>)[^<>=!]+$"}});
    else if constexpr (std::same_as<Member, std::vector<std::string>> || std::same_as<Member, Hosts>)
        return oneOrMany(nameSchema());
    else if constexpr (std::same_as<Member, bool>)
        return {{"type", "boolean"}};
    else if constexpr (std::same_as<Member, std::int64_t>)
        return {{"type", "integer"}, {"minimum", 1}, {"maximum", maxRunsInARow}};
    else if constexpr (Named<Member>)
        return {{"enum", allNames<Member>}};
    else if constexpr (std::convertible_to<Member, std::optional<Duration>>)
        return durationSchema();
    else
        return nameSchema();
}

Json holidaysSchema() {
    const Json date{{"type", "string"}, {"pattern", "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}};
    const Json file{{"type", "object"},
                    {"properties", {{"ics", {{"type", "string"}}}}},
                    {"required", Json::array({"ics"})},
                    {"additionalProperties", false}};
    return {{"type", {"object", "null"}},
            {"description", "Lists of holidays by name: dates, or the all-day events of an iCalendar file."},
            {"additionalProperties", {{"anyOf", {oneOrMany(date), file}}}}};
}

std::vector<Day> readHolidays(const json::Value& value, const CalendarReader& readCalendar,
                              std::vector<std::string>& notes) {
    const auto readDay = [](const json::Value& day) { return day.orRefuse(parseDay(day.text())); };
    if (value.is(json::Kind::Array))
        return value.orRefuse(listOfDays(value.list(readDay)));
    if (!value.is(json::Kind::Object))
        return {readDay(value)};
    value.allowKeys({"ics"});
    const json::Value path = value.at("ics");
    if (isAbsoluteUrl(path.text()) && contains(path.text(), "://"))
        path.refuse("expected the path of a file, found a URL", "Download the calendar beside this file.");
    CalendarDays calendar =
        path.orRefuse(readCalendar(path.string()).and_then(readCalendarFile).map_error([](Problem problem) {
            problem.message = describe(problem);
            problem.where = {};
            return problem;
        }));
    if (!calendar.timedEvents.empty())
        notes.push_back(fmt::format("{}: left out {} with a time of day: {}", path.text(),
                                    counted(calendar.timedEvents.size(), "event"),
                                    listed(calendar.timedEvents, "and", 3)));
    return std::move(calendar.days);
}

/// The settings that an import would give the lane again in another ledger are left out.
SettingsPatch exportedSettingsOf(const Lane& lane, Instant asOf) {
    const Declaration* declared = declarationAt(lane, asOf);
    if (declared == nullptr || declared->system.empty())
        return patchOf(lane.settingsAt(asOf));
    SettingsPatch settings;
    if (!isDeclaredByImports(*declared))
        settings = patchOf(lane.settingsAt(asOf));
    settings.add(lane.overlayAt(asOf));
    return settings;
}

} // namespace

LanesFile readLanesFile(const json::Value& root, std::string name, const CalendarReader& readCalendar) {
    root.allowKeys({"name", "holidays", "defaults", "lanes"});
    const auto patchIn = [](const json::Value& value) {
        return value.is(json::Kind::Null) ? SettingsPatch() : readPatch(value, Spelling::Text);
    };
    LanesFile file{root.maybe("name", &json::Value::string).value_or(std::move(name))};
    if (file.name.empty())
        root.refuse("this file has no name of its own", "Begin it with a line such as name: data-team");
    const SettingsPatch defaults = root.maybe("defaults", patchIn).value_or(SettingsPatch());

    if (const auto lists = root.find("holidays"); lists && !lists->is(json::Kind::Null))
        lists->forEachMember([&](std::string_view list, const json::Value& value) {
            if (list.empty())
                lists->refuse("a list here has no name");
            file.holidays.push_back(
                {.name = std::string(list), .days = readHolidays(value, readCalendar, file.notes)});
        });
    if (!file.holidays.empty() && !root.has("lanes"))
        return file;

    const json::Value lanes = root.at("lanes");
    std::size_t count = 0;
    lanes.forEachMember([&](std::string_view, const json::Value&) { ++count; });
    file.lanes.reserve(count);
    lanes.forEachMember([&](std::string_view id, const json::Value& value) {
        if (id.empty())
            lanes.refuse("a lane here has no id", "If it is called null or ~, put that in quotes.");
        SettingsPatch given;
        given.add(defaults);
        given.add(patchIn(value));
        file.lanes.emplace_back(id, std::move(given));
    });
    return file;
}

const Declaration* declarationAt(const Lane& lane, Instant instant) {
    const auto later = std::ranges::upper_bound(lane.declarations(), instant, {}, &Declaration::at);
    return later != lane.declarations().begin() ? &*std::prev(later) : nullptr;
}

Json lanesFileOf(const Assessment& assessment, std::string name) {
    Json::object_t lanes;
    std::set<std::string> managers;
    std::map<std::string, const HolidayList*> holidays;
    for (const LaneVerdict& verdict : assessment.lanes) {
        const Lane& lane = *verdict.lane;
        const Declaration* declared = declarationAt(lane, assessment.asOf);
        lanes.emplace_back(lane.id(), toJson(exportedSettingsOf(lane, assessment.asOf)));
        if (declared != nullptr && !declared->managedBy.empty())
            managers.insert(declared->managedBy);
        for (const std::string& list : lane.settingsAt(assessment.asOf).schedule.timing().holidays)
            holidays.emplace(list, lane.holidayLists().versionAt(list, assessment.asOf));
    }
    if (name.empty() && managers.size() == 1)
        name = *managers.begin();
    Json file = Json::object();
    if (!name.empty())
        file["name"] = name;
    for (const auto& [list, version] : holidays)
        if (version != nullptr)
            file["holidays"][list] = json::arrayOf(version->days, formatDay);
    file["lanes"] = std::move(lanes);
    return file;
}

Json lanesFileSchema() {
    Json properties;
    forEachSetting([&]<class Member, class Owner>(Member Owner::* /*member*/, const SettingName& name) {
        properties[std::string(name.key)] = {{"description", name.help},
                                             {"anyOf", {schemaOfSetting<Member>(), {{"type", "null"}}}}};
    });
    const Json settings{{"$ref", "#/definitions/settings"}};
    return {
        {"$schema", "http://json-schema.org/draft-07/schema#"},
        {"title", "A Stillgreen lanes file"},
        {"type", "object"},
        {"properties",
         {{"name", nameSchema()},
          {"holidays", holidaysSchema()},
          {"defaults", settings},
          {"lanes", {{"type", "object"}, {"additionalProperties", settings}}}}},
        {"anyOf", {{{"required", Json::array({"lanes"})}}, {{"required", Json::array({"holidays"})}}}},
        {"additionalProperties", false},
        {"definitions",
         {{"settings",
           {{"type", {"object", "null"}}, {"properties", properties}, {"additionalProperties", false}}}}}};
}

} // namespace stillgreen
