stillgreen_module(USES app-runner app-sources)
