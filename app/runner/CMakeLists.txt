stillgreen_module(USES app-lanes core-net core-process)
