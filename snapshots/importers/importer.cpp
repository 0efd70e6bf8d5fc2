#include "snapshots/importers/importer.h"

#include <array>
#include <span>

namespace stillgreen::importers {

std::span<const Importer> all() {
    static const std::array table{foghorn,
                                  dbt,
                                  restic,
                                  borg,
                                  pgCron,
                                  gitLab,
                                  runList,
                                  snapshot,
                                  events,
                                  githubRuns,
                                  githubWorkflowList,
                                  kubernetes,
                                  airflow,
                                  prefect,
                                  temporal,
                                  statuspage,
                                  healthchecks,
                                  gatus,
                                  uptimeKuma,
                                  prometheus,
                                  journal,
                                  timer,
                                  systemCrontab,
                                  crontab,
                                  githubWorkflow,
                                  csv};
    return table;
}

} // namespace stillgreen::importers
