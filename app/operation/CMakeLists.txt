stillgreen_module(USES app-present app-workspace)
