stillgreen_module(USES app-api)
