stillgreen_module(USES app-decisions app-lanes app-records app-runner app-sources app-storage)
