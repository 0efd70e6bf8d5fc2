stillgreen_module(USES core-net)
