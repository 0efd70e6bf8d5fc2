stillgreen_module(core
  SOURCES
    base/byte_stream.cpp base/descriptor.cpp base/encoding.cpp base/files.cpp base/folders.cpp base/id_index.cpp base/problem.cpp
    base/redaction.cpp base/sha256.cpp base/text.cpp base/text_stream.cpp base/version.cpp
    evidence/quality.cpp evidence/record.cpp evidence/record_json.cpp
    json/reader.cpp json/sequence.cpp json/syntax.cpp json/writer.cpp
    ledger/appending.cpp ledger/decoder.cpp ledger/event_reader.cpp ledger/event_writer.cpp ledger/ledger.cpp
    ledger/selection.cpp ledger/spool.cpp ledger/sqlite.cpp ledger/sqlite_file.cpp ledger/sqlite_store.cpp
    reconcile/assessment.cpp reconcile/events.cpp reconcile/fleet.cpp reconcile/hints.cpp
    reconcile/history.cpp reconcile/judge.cpp reconcile/lane.cpp reconcile/owing.cpp reconcile/reports.cpp
    time/cron.cpp time/duration.cpp time/field.cpp time/instant.cpp time/on_calendar.cpp time/pattern.cpp
    time/schedule.cpp time/written_time.cpp time/zone.cpp time/zone_tail.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json tl::expected Threads::Threads
  PRIVATE date::date-tz OpenSSL::Crypto SQLite::SQLite3 simdjson::simdjson PkgConfig::utf8proc)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS STILLGREEN_VERSION="${PROJECT_VERSION}")
