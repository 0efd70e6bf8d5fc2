stillgreen_module(USES app-incidents)
