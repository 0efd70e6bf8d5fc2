stillgreen_module(USES core-json)
