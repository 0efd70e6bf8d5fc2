stillgreen_module(USES app-operation core-process)
