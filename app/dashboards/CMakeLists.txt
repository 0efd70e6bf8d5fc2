stillgreen_module(USES app-operation)
