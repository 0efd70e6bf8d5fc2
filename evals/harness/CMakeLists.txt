stillgreen_module(USES core-events core-net core-postgres core-process PRIVATE PkgConfig::microhttpd)
set_source_files_properties(places.cpp PROPERTIES COMPILE_DEFINITIONS STILLGREEN_SOURCE="${PROJECT_SOURCE_DIR}")
