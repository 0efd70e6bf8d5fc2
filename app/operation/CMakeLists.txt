stillgreen_module(USES app-present core-net)
