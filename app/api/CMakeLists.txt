stillgreen_module(USES app-discovery app-doctor app-incidents app-lanes app-records app-team)
