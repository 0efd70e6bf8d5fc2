stillgreen_module(USES app-operation core-probes core-process)
