stillgreen_module(USES app-decisions app-fleet app-records app-runner app-sources app-storage)
