stillgreen_module(USES core-postgres core-reconcile PRIVATE SQLite::SQLite3)
