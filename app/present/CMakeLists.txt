stillgreen_module(USES app-workspace PRIVATE PkgConfig::re2)
