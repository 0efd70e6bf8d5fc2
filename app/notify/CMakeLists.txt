stillgreen_module(USES app-decisions)
