stillgreen_module(USES app-api LOADS PkgConfig::microhttpd)
install(FILES stillgreen.service DESTINATION lib/systemd/system COMPONENT command)
