stillgreen_module(USES core-base PRIVATE PkgConfig::md4c)
