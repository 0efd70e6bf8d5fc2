stillgreen_module(USES app-operation core-incidents core-process)
