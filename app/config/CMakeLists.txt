stillgreen_module(USES core-decisions core-net PRIVATE PkgConfig::re2)
