stillgreen_module(USES core-probes core-process retrieval snapshots)
