stillgreen_module(USES app-service)
