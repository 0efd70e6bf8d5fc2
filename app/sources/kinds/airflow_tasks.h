#pragma once

#include "app/sources/kinds/airflow_api.h"

namespace stillgreen::sources {

/// Lists the failed tasks of those `runs` that Airflow calls a success. If the server has no list of tasks,
/// those runs get `tasks_unlisted`, for the importer to read.
Json failedTasksIn(const AirflowApi& api, std::map<std::string, Json>& runs);

} // namespace stillgreen::sources
