stillgreen_module(USES app-lanes core-incidents)
