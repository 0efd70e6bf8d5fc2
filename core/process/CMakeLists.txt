stillgreen_module(USES core-time)
