stillgreen_module(USES core-events core-net core-postgres core-process)
