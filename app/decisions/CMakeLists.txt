stillgreen_module(USES app-lanes core-probes core-process)
