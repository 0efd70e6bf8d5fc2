stillgreen_module(USES core-decisions core-evidence)
