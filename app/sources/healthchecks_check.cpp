#include "app/sources/healthchecks_check.h"

#include "core/base/redaction.h"
#include "snapshots/importers/foreign_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::sources {
namespace {

std::vector<std::string> partsOf(std::string_view text, std::string_view separator) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(text, separator))
        if (!trimmed(part).empty())
            parts.emplace_back(trimmed(part));
    return parts;
}

/// No field says whether a schedule is cron or `OnCalendar`, but only cron has five fields.
Timing timingOfCheck(const json::Value& check) {
    const std::string schedule(trimmed(check.textAt("schedule")));
    Timing timing{.tz = std::string(check.textAt("tz").empty() ? "UTC" : check.textAt("tz"))};
    if (schedule.empty())
        timing.every = importers::secondsAt(check, "timeout");
    else if (words(schedule).size() == 5 && !contains(schedule, ":"))
        timing.cron = partsOf(schedule, "\n");
    else
        timing.calendar = partsOf(schedule, "\n");
    return timing;
}

} // namespace

WrittenSettings settingsOfNewCheck() {
    constexpr Duration grace = std::chrono::hours(1);
    return {{.grace = grace, .maxRuntime = grace, .hosts = {Hosts::Rule::Any}},
            {.every = std::chrono::days(1)}};
}

WrittenSettings settingsOfCheck(const json::Value& check) {
    WrittenSettings settings{settingsOfNewCheck(), timingOfCheck(check)};
    settings.label = check.textAt("name");
    // A check's one grace period is both the time to start and the time to finish.
    settings.grace = importers::secondsAt(check, "grace").value_or(settings.grace);
    settings.maxRuntime = settings.grace;
    settings.tags = partsOf(check.textAt("tags"), " ");
    settings.description = redacted(check.textAt("desc"));
    readPingRules(check, settings);
    return settings;
}

void readPingRules(const json::Value& check, LaneSettings& settings) {
    settings.postOnly = check.textAt("methods") == "POST";
    if (!check.flagAt("filter_http_body"))
        return;
    settings.pingFilter = check.flagAt("filter_default_fail") ? PingFilter::Fail : PingFilter::Ignore;
    settings.startKeywords = partsOf(check.textAt("start_kw"), ",");
    settings.successKeywords = partsOf(check.textAt("success_kw"), ",");
    settings.failureKeywords = partsOf(check.textAt("failure_kw"), ",");
}

Json checkWith(const WrittenSettings& settings) {
    const bool filters = settings.pingFilter != PingFilter::None;
    const auto keywords = [&](const std::vector<std::string>& list) {
        return filters ? fmt::to_string(fmt::join(list, ",")) : "";
    };
    Json check{{"name", settings.label},
               {"tags", fmt::to_string(fmt::join(settings.tags, " "))},
               {"desc", settings.description},
               {"grace", settings.grace / std::chrono::seconds(1)},
               {"methods", settings.postOnly ? "POST" : ""},
               {"start_kw", keywords(settings.startKeywords)},
               {"success_kw", keywords(settings.successKeywords)},
               {"failure_kw", keywords(settings.failureKeywords)},
               {"filter_http_body", filters},
               {"filter_default_fail", settings.pingFilter == PingFilter::Fail},
               {"tz", settings.tz}};
    const std::vector<std::string>& expressions = settings.cron.empty() ? settings.calendar : settings.cron;
    if (!expressions.empty())
        check["schedule"] = fmt::to_string(fmt::join(expressions, "\n"));
    if (settings.every)
        check["timeout"] = *settings.every / std::chrono::seconds(1);
    return check;
}

} // namespace stillgreen::sources
