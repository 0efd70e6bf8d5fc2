stillgreen_module(core
  SOURCES
    base/byte_stream.cpp base/deadline.cpp base/descriptor.cpp base/encoding.cpp base/files.cpp base/folders.cpp
    base/id_index.cpp base/problem.cpp base/redaction.cpp base/secrets.cpp base/sha256.cpp base/text.cpp
    base/text_stream.cpp base/version.cpp
    decisions/alerts.cpp decisions/audit.cpp decisions/entries.cpp decisions/graph.cpp decisions/premise.cpp
    decisions/reasoning.cpp
    evidence/quality.cpp evidence/record.cpp evidence/record_json.cpp
    json/reader.cpp json/sequence.cpp json/syntax.cpp json/tree.cpp json/writer.cpp
    ledger/appending.cpp ledger/decoder.cpp ledger/engine.cpp ledger/entry_json.cpp ledger/entry_store.cpp
    ledger/event_reader.cpp ledger/event_writer.cpp ledger/ledger.cpp ledger/postgres_engine.cpp
    ledger/postgres_store.cpp ledger/selection.cpp ledger/spool.cpp ledger/sqlite.cpp ledger/sqlite_engine.cpp
    ledger/sqlite_file.cpp ledger/sqlite_store.cpp
    net/http_client.cpp net/mcp_client.cpp net/mcp_framing.cpp
    postgres/binary.cpp postgres/connection.cpp postgres/url.cpp
    probes/comparison.cpp probes/definitions.cpp probes/file_probe.cpp probes/git_probe.cpp probes/http_probe.cpp
    probes/mcp_probe.cpp probes/postgres_probe.cpp probes/prober.cpp probes/sources.cpp probes/tree_walk.cpp
    probes/trust.cpp
    reconcile/assessment.cpp reconcile/events.cpp reconcile/fleet.cpp reconcile/hints.cpp
    reconcile/history.cpp reconcile/judge.cpp reconcile/lane.cpp reconcile/owing.cpp reconcile/reports.cpp
    time/cron.cpp time/duration.cpp time/field.cpp time/instant.cpp time/on_calendar.cpp time/pattern.cpp
    time/schedule.cpp time/written_time.cpp time/zone.cpp time/zone_tail.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json tl::expected Threads::Threads
  PRIVATE
    CURL::libcurl date::date-tz OpenSSL::Crypto PkgConfig::git2 PkgConfig::pq PkgConfig::utf8proc SQLite::SQLite3
    simdjson::simdjson)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS STILLGREEN_VERSION="${PROJECT_VERSION}")
