#include "app/lanes/schedule_reports.h"

#include "app/present/lane_words.h"
#include "core/json/array.h"
#include "core/time/duration.h"

namespace stillgreen {

Report report(const Schedule& schedule, const std::vector<Instant>& times) {
    const auto local = [&](Instant instant) { return formatInstant(instant, schedule.zone()); };
    return {[&, local] {
                constexpr auto weekdays = nameList("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat");
                Page::Table table{{"Day", schedule.zone().name(), "UTC"}};
                for (const Instant due : times) {
                    const std::chrono::weekday day{civil(schedule.zone().toLocal(due)).date};
                    table.rows.push_back({weekdays.at(day.c_encoding()), local(due), formatInstant(due)});
                }
                return Page()
                    .line(scheduleInWords(schedule) + (times.empty() ? " has no such due time." : ""))
                    .table(std::move(table));
            },
            [&, local]() -> Json {
                return {{"tz", schedule.zone().name()},
                        {"times", json::arrayOf(times)},
                        {"localTimes", json::arrayOf(times, local)}};
            }};
}

Report laneListReport(const Status& status,
                      const std::function<std::string(std::string_view lane)>& pingUrlOf) {
    const Instant asOf = status.assessment.asOf;
    return {[&, asOf] {
                Page::Table table{{"Lane", "Label", "Schedule", "Grace", "Next due", "State"}};
                if (pingUrlOf)
                    table.header.emplace_back("Ping URL");
                for (const LaneVerdict& verdict : status.assessment.lanes) {
                    const LaneSettings& settings = verdict.lane->settingsAt(asOf);
                    table.rows.push_back(
                        {verdict.lane->id(), settings.label, scheduleInWords(settings.schedule),
                         formatDuration(settings.grace),
                         verdict.nextDueAt ? status.times.full(*verdict.nextDueAt) : "",
                         stateLine(verdict.reason).add(verdict.reason == Reason::Paused ? " (paused)" : "")});
                    if (pingUrlOf)
                        table.rows.back().emplace_back(pingUrlOf(verdict.lane->firstId()));
                }
                return Page()
                    .table(std::move(table))
                    .orIfEmpty("There are no lanes. `stillgreen lane add` declares one.");
            },
            [&, asOf]() -> Json {
                const auto entry = [&](const LaneVerdict& verdict) {
                    // The settings have the same keys here as in the event that declares a lane.
                    Json lane = Json::parse(
                        eventLine(Declaration{verdict.lane->id(), asOf, verdict.lane->settingsAt(asOf)}));
                    lane.erase("type");
                    lane.erase("at");
                    lane.update(laneJson(verdict, status.times));
                    if (pingUrlOf)
                        lane["pingUrl"] = pingUrlOf(verdict.lane->firstId());
                    return lane;
                };
                return {{"asOf", toJson(asOf)}, {"lanes", json::arrayOf(status.assessment.lanes, entry)}};
            }};
}

} // namespace stillgreen
