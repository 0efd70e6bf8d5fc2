stillgreen_module(USES app-lanes app-records)
