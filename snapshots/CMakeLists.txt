# The samples are compiled in, so that `stillgreen demo` works far from the checkout.
file(GLOB samples CONFIGURE_DEPENDS samples/*.json samples/*.jsonl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${samples})
foreach(sample IN LISTS samples)
  cmake_path(GET sample FILENAME file)
  file(READ ${sample} text)
  string(APPEND rows "Sample{\"${file}\", R\"sample(${text})sample\"},\n")
endforeach()
file(CONFIGURE OUTPUT sample_files.inc CONTENT "@rows@" @ONLY)
set_source_files_properties(samples.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} COMPILE_OPTIONS -Wno-overlength-strings)

stillgreen_module(snapshots
  SOURCES
    diagnostic/binding.cpp diagnostic/draft.cpp diagnostic/from_assessment.cpp diagnostic/reader.cpp
    diagnostic/snapshot.cpp diagnostic/stored_assessment.cpp diagnostic/writer.cpp
    documents/document.cpp documents/folder.cpp documents/front_matter.cpp
    importers/airflow.cpp importers/cron_command.cpp importers/crontab.cpp importers/csv.cpp importers/events.cpp
    importers/findings.cpp importers/foghorn.cpp
    importers/foreign_json.cpp importers/gatus.cpp importers/github_runs.cpp
    importers/github_workflow.cpp importers/healthchecks.cpp importers/importer.cpp importers/joining.cpp
    importers/journal.cpp importers/kubernetes.cpp importers/lane_names.cpp importers/prometheus.cpp
    importers/run_filter.cpp importers/run_list.cpp importers/snapshot.cpp importers/statuspage.cpp importers/timer.cpp
    tables/columns.cpp tables/row_outcome.cpp tables/rows.cpp tables/spellings.cpp
    database_file.cpp evidence_file.cpp record_set.cpp run_receipts.cpp samples.cpp
  USES core
  PRIVATE PkgConfig::utf8proc yaml-cpp)
