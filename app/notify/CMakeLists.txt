stillgreen_module(USES app-decisions app-incidents)
