# `./dev package` makes a Debian package of each install component.
install(FILES README.md TYPE DOC COMPONENT command)
install(DIRECTORY docs TYPE DOC COMPONENT command)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_PACKAGE_CONTACT "The Stillgreen project <stillgreen@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "says what the evidence supports, beside what the dashboard says")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# Libraries are found by dpkg-shlibdeps. These are what no symbol shows.
set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME stillgreen)
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS "tzdata, ca-certificates")
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS stillgreen-console)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The command, its MCP and HTTP servers, and the C++ library. It needs no Qt.")

set(CPACK_DEBIAN_CONSOLE_PACKAGE_NAME stillgreen-console)
set(CPACK_DEBIAN_CONSOLE_PACKAGE_DEPENDS "stillgreen (= ${PROJECT_VERSION}), qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_CONSOLE_PACKAGE_RECOMMENDS fonts-inter)
set(CPACK_DEBIAN_CONSOLE_PACKAGE_SUGGESTS "fonts-noto-cjk, qt6-wayland")
set(CPACK_DEBIAN_CONSOLE_DESCRIPTION "The desktop console.")
include(CPack)
