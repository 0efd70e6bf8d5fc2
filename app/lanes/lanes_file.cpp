#include "app/lanes/lanes_file.h"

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

} // namespace

LanesFile readLanesFile(const json::Value& root, std::string name) {
    root.allowKeys({"name", "defaults", "lanes"});
    const auto patchIn = [](const json::Value& value) {
        return value.is(json::Kind::Null) ? SettingsPatch() : readPatch(value, Spelling::Text);
    };
    LanesFile file{root.maybe("name", &json::Value::string).value_or(std::move(name))};
    if (file.name.empty())
        root.refuse("this file has no name of its own", "Begin it with a line such as name: data-team");
    const SettingsPatch defaults = root.maybe("defaults", patchIn).value_or(SettingsPatch());

    const json::Value lanes = root.at("lanes");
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
    for (const LaneVerdict& verdict : assessment.lanes) {
        const Lane& lane = *verdict.lane;
        const Declaration* declared = declarationAt(lane, assessment.asOf);
        if (declared != nullptr && !declared->system.empty())
            lanes.emplace_back(lane.id(), toJson(lane.overlayAt(assessment.asOf)));
        else
            lanes.emplace_back(lane.id(), toJson(patchOf(lane.settingsAt(assessment.asOf))));
        if (declared != nullptr && !declared->managedBy.empty())
            managers.insert(declared->managedBy);
    }
    if (name.empty() && managers.size() == 1)
        name = *managers.begin();
    Json file = Json::object();
    if (!name.empty())
        file["name"] = name;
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
          {"defaults", settings},
          {"lanes", {{"type", "object"}, {"additionalProperties", settings}}}}},
        {"required", Json::array({"lanes"})},
        {"additionalProperties", false},
        {"definitions",
         {{"settings",
           {{"type", {"object", "null"}}, {"properties", properties}, {"additionalProperties", false}}}}}};
}

} // namespace stillgreen
