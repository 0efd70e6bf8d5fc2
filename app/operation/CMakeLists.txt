stillgreen_module(USES app-present app-remote core-net)
