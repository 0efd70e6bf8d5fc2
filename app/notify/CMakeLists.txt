stillgreen_module(USES app-config app-decisions app-incidents)
