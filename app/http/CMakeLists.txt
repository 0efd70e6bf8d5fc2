stillgreen_module(USES app-workspace PRIVATE PkgConfig::microhttpd)
install(FILES stillgreen.service DESTINATION lib/systemd/system COMPONENT command)
