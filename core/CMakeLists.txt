stillgreen_module(core
  SOURCES
    base/descriptor.cpp base/encoding.cpp base/files.cpp base/id_index.cpp base/problem.cpp base/text.cpp
    evidence/quality.cpp evidence/record.cpp evidence/record_json.cpp
    json/reader.cpp json/syntax.cpp json/writer.cpp
    reconcile/assessment.cpp reconcile/events.cpp reconcile/fleet.cpp reconcile/hints.cpp
    reconcile/history.cpp reconcile/judge.cpp reconcile/lane.cpp reconcile/owing.cpp reconcile/reports.cpp
    time/cron.cpp time/duration.cpp time/field.cpp time/instant.cpp time/on_calendar.cpp time/pattern.cpp
    time/schedule.cpp time/zone.cpp time/zone_tail.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json tl::expected Threads::Threads
  PRIVATE date::date-tz simdjson::simdjson PkgConfig::utf8proc)
