stillgreen_module(USES app-notify app-sources)
