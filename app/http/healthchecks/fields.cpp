#include "app/http/healthchecks/fields.h"

#include "app/http/healthchecks_lanes.h"
#include "app/sources/healthchecks_check.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web::healthchecks {
namespace {

[[noreturn]] void refuseInvalid(std::string_view key, std::string_view fault) {
    throw Refusal({.message = fmt::format("json validation error: {} {}", key, fault)});
}

[[noreturn]] void refuseUnsupported(std::string_view key, std::string_view why) {
    throw Refusal({.message = fmt::format("{} is not supported: {}", key, why)});
}

/// Whether a field has its default, which is false or the empty text.
bool isBlank(const Json& value) {
    return value == false || value == Json("");
}

WrittenSettings settingsOf(const Json& fields) {
    json::Document document;
    orRefuse(document.parse(json::compact(fields)));
    WrittenSettings settings = sources::settingsOfCheck(document.root());
    if (fields.value("manual_resume", false) && std::ranges::count(settings.tags, manualResumeTag) == 0)
        settings.tags.emplace_back(manualResumeTag);
    return settings;
}

void checkSeconds(std::string_view key, const Json& value) {
    if (!value.is_number_integer())
        refuseInvalid(key, "is not a number");
    if (value.get<double>() < 60)
        refuseInvalid(key, "is too small");
    if (value.get<double>() > 31'536'000)
        refuseInvalid(key, "is too large");
}

void checkUnique(const Json& value) {
    if (!value.is_array())
        refuseInvalid("unique", "is not an array");
    for (const Json& item : value)
        if (!item.is_string() || !isOneOf(item.get<std::string>(), "name slug tags timeout grace"))
            refuseInvalid("an item in 'unique'", "has unexpected value");
}

void checkText(std::string_view key, const Json& value) {
    if (key == "methods" && value != Json("") && value != Json("POST"))
        refuseInvalid(key, "has unexpected value");
    if (!value.is_string())
        refuseInvalid(key, "is not a string");
    const auto& text = value.get_ref<const std::string&>();
    const auto characters = std::ssize(text) - std::ranges::count_if(text, isContinuation);
    if ((isOneOf(key, "name slug schedule") && characters > 100) ||
        (key.ends_with("_kw") && characters > 200))
        refuseInvalid(key, "is too long");
    if (key == "slug" && !text.empty() && !isSlug(text))
        refuseInvalid(key, "does not match pattern");
    if (key == "tz" && !Zone::named(text))
        refuseInvalid(key, "is not a valid timezone");
    if (key == "schedule" && (trimmed(text).empty() || !settingsOf({{"schedule", text}}).parsed()))
        refuseInvalid(key, "is not a valid cron or OnCalendar expression");
    if (key == "tags" && std::ranges::count(words(text), manualResumeTag) > 0)
        refuseUnsupported("the tag " + std::string(manualResumeTag),
                          "it stands for manual_resume, so set that");
    if (key == "channels" && !text.empty() && text != "*")
        refuseUnsupported("a list in channels",
                          "the routes in config.yaml decide who is told, so give \"*\"");
}

} // namespace

Json fieldsGivenIn(const Json& body) {
    Json given = Json::object();
    for (const auto& [key, value] : body.items()) {
        if (isOneOf(key, "timeout grace")) {
            checkSeconds(key, value);
        } else if (key == "unique") {
            checkUnique(value);
        } else if (isOneOf(key,
                           "manual_resume filter_subject filter_body filter_http_body filter_default_fail")) {
            if (!value.is_boolean())
                refuseInvalid(key, "is not a boolean");
        } else if (isOneOf(key,
                           "name slug tags desc schedule tz channels methods start_kw success_kw failure_kw "
                           "subject subject_fail")) {
            checkText(key, value);
        } else {
            continue;
        }
        if (isOneOf(key, "subject subject_fail filter_subject filter_body") && !isBlank(value))
            refuseUnsupported(key, "pings do not come by mail here");
        given[key] = value;
    }
    return given;
}

Json fieldsOf(const std::string& id, const WrittenSettings& settings) {
    WrittenSettings shown = settings;
    const bool resumesManually = std::erase(shown.tags, manualResumeTag) > 0;
    if (shown.label.empty())
        shown.label = id;
    Json fields = sources::checkWith(shown);
    fields["slug"] = isSlug(id) && settings.label != id ? id : "";
    fields["manual_resume"] = resumesManually;
    return fields;
}

Json updated(Json fields, const Json& given) {
    if (given.contains("timeout"))
        fields.erase("schedule");
    fields.update(given);
    for (const char* key : {"start_kw", "success_kw", "failure_kw", "filter_default_fail"})
        if (given.contains(key) && !isBlank(given.at(key)) && fields.at("filter_http_body") == false)
            refuseUnsupported(fmt::format("{} without filter_http_body", key),
                              "pings do not come by mail here");
    return fields;
}

SettingsPatch changesFor(const WrittenSettings& current, const std::string& id, const Json& fields) {
    WrittenSettings before = settingsOf(fieldsOf(id, current));
    before.label = current.label;
    SettingsPatch wanted{settingsOf(fields)};
    WrittenSettings& after = wanted.values;
    if (after.label == id && (fields.at("slug") == id || !isSlug(id)))
        after.label.clear();
    wanted.given = differencesBetween(before, after);

    // A schedule of one kind replaces the others, so the kind that it had is not named.
    if (after.cron.empty())
        wanted.given.erase("cron");
    if (after.calendar.empty())
        wanted.given.erase("calendar");
    if (!after.every)
        wanted.given.erase("every");
    if (wanted.given.contains("cron"))
        wanted.given.emplace("dialect");
    if (current.maxRuntime != current.grace)
        wanted.given.erase("maxRuntime");
    SettingsPatch changes;
    changes.add(wanted);
    return changes;
}

bool matchesUnique(const Json& fields, const Json& given) {
    const auto keys = given.value("unique", std::vector<std::string>());
    // The lane's fields went through its settings, which for one drop the extra spaces among tags.
    Json wanted = given;
    if (std::ranges::count(keys, "tags") > 0 && given.contains("tags"))
        wanted["tags"] =
            fmt::to_string(fmt::join(words(given.at("tags").get_ref<const std::string&>()), " "));
    return !keys.empty() && std::ranges::all_of(keys, [&](const std::string& key) {
        return wanted.contains(key) && fields.contains(key) && wanted.at(key) == fields.at(key);
    });
}

std::string slugOfName(std::string_view name) {
    std::string slug;
    for (const char character : asciiLower(name)) {
        if (isAsciiLetter(character) || isDigit(character) || character == '_')
            slug += character;
        else if (contains("- \t\n", {&character, 1}) && !slug.ends_with('-'))
            slug += '-';
    }
    slug.erase(slug.find_last_not_of("-_") + 1);
    return slug.erase(0, slug.find_first_not_of("-_"));
}

} // namespace stillgreen::web::healthchecks
