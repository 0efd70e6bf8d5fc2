stillgreen_module(workspace
  SOURCES
    chronicle.cpp comparison.cpp importing.cpp ingestion.cpp origin.cpp reading_flags.cpp record_view.cpp
    recording.cpp scene.cpp search.cpp status.cpp validation.cpp watcher.cpp workspace.cpp
    decisions/audit_trail.cpp decisions/checking.cpp decisions/commits.cpp decisions/deciding.cpp decisions/facts.cpp
    decisions/guarding.cpp decisions/ledger_premises.cpp decisions/references.cpp decisions/staleness.cpp
    jobs/destination.cpp jobs/group_writer.cpp jobs/output.cpp jobs/ping_key.cpp jobs/supervisor.cpp
    jobs/wrapped_run.cpp
    operations/operation.cpp operations/questions.cpp operations/schemas.cpp operations/service.cpp
    operations/writes.cpp
    reports/check_reports.cpp reports/chronicle_report.cpp reports/comparison_report.cpp reports/dot.cpp
    reports/entry_reports.cpp reports/import_report.cpp reports/ledger_reports.cpp reports/markdown.cpp
    reports/metrics.cpp reports/page.cpp reports/record_reports.cpp reports/schedule_reports.cpp
    reports/search_report.cpp
    reports/status_report.cpp reports/terminal.cpp reports/validation_report.cpp reports/watch_report.cpp
    words/answers.cpp words/causes.cpp words/cautions.cpp words/chain.cpp words/lanes.cpp words/readings.cpp
    words/times.cpp
  USES retrieval snapshots)
