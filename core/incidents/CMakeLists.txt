stillgreen_module(USES core-reconcile)
