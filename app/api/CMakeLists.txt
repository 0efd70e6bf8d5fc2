stillgreen_module(USES app-dashboards app-discovery app-doctor app-incidents app-lanes app-records app-team)
