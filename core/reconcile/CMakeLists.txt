stillgreen_module(USES core-events)
