stillgreen_module(USES app-config app-lanes)
