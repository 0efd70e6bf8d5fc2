stillgreen_module(USES app-lanes app-records core-incidents)
