stillgreen_module(harness SOURCES places.cpp process.cpp USES core)
set_source_files_properties(places.cpp PROPERTIES COMPILE_DEFINITIONS STILLGREEN_SOURCE="${PROJECT_SOURCE_DIR}")
