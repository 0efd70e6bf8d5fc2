stillgreen_module(harness 
  SOURCES database.cpp home.cpp places.cpp process.cpp served.cpp sockets.cpp web_server.cpp
  USES core
  PRIVATE PkgConfig::microhttpd)
set_source_files_properties(places.cpp PROPERTIES COMPILE_DEFINITIONS STILLGREEN_SOURCE="${PROJECT_SOURCE_DIR}")
