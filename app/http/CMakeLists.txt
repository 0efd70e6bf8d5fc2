stillgreen_module(http
  SOURCES address.cpp daemon.cpp exchange.cpp pings.cpp rest.cpp router.cpp server.cpp
  USES workspace
  PRIVATE PkgConfig::microhttpd)
install(FILES stillgreen.service DESTINATION lib/systemd/system COMPONENT command)
