stillgreen_module(USES core-time PRIVATE PkgConfig::pq)
