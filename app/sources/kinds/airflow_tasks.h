#pragma once

#include "app/sources/kinds/airflow_api.h"

namespace stillgreen::sources {

/// Airflow judges a run by its last tasks alone, so a clean-up task that always runs hides a failure before
/// it. This puts the ids of each successful run's failed tasks on that run, as `failed_tasks`, for the
/// importer to read. If the server does not show tasks to this user, those runs get `tasks_withheld`.
void addFailedTasks(const AirflowApi& api, std::map<std::string, Json>& runs);

} // namespace stillgreen::sources
