stillgreen_module(USES core-time LOADS PkgConfig::pq)
