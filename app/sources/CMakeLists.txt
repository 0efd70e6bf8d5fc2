stillgreen_module(USES app-operation PRIVATE SQLite::SQLite3)
