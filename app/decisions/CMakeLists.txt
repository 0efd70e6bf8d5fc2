stillgreen_module(USES app-lanes app-records core-probes core-process)
