stillgreen_module(USES app-api PRIVATE PkgConfig::microhttpd)
install(FILES stillgreen.service DESTINATION lib/systemd/system COMPONENT command)
