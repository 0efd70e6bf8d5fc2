stillgreen_module(USES app-lanes)
