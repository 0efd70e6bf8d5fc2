stillgreen_module(USES app-decisions app-discovery app-fleet app-hook app-records app-runner app-sources app-storage)
