stillgreen_module(USES retrieval snapshots)
