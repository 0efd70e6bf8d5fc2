# `./dev package` makes a Debian package of each install component.
install(FILES README.md TYPE DOC COMPONENT command)
install(DIRECTORY docs TYPE DOC COMPONENT command)

# Each package's copyright file has the notices of the libraries that it is built with, as Debian gives them.
function(install_copyright package component)
  string(CONCAT text "${package} is a part of Stillgreen, whose own licence is for its owner to state. This file grants none.\n"
    "Below are the notices of the libraries that it is built with, if any. Their licences' full texts that\n"
    "are not quoted are in /usr/share/common-licenses.\n")
  foreach(library IN LISTS ARGN)
    if(EXISTS /usr/share/doc/${library}/copyright)
      file(READ /usr/share/doc/${library}/copyright notice)
      string(APPEND text "\n\n==== ${library} ====\n\n${notice}")
    endif()
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/copyright/${package} "${text}")
  install(FILES ${PROJECT_BINARY_DIR}/copyright/${package} RENAME copyright DESTINATION share/doc/${package} COMPONENT ${component})
endfunction()

file(STRINGS .dev/packages libraries REGEX "^build ")
string(REGEX MATCHALL "[^ ;]+-dev" libraries "${libraries}")
list(FILTER libraries EXCLUDE REGEX "gtest|gmock|rapidcheck|benchmark|xapian|qt6|libgl-")
install_copyright(stillgreen command ${libraries})
install_copyright(stillgreen-console console ${libraries} qt6-base-dev)
install_copyright(python3-stillgreen python)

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

# Libraries are found by dpkg-shlibdeps. These are what no symbol shows, such as the options that libcurl has from 7.85.
set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME stillgreen)
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS "tzdata, ca-certificates, libcurl4 (>= 7.85)")
set(CPACK_DEBIAN_COMMAND_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS stillgreen-console)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The command, its MCP and HTTP servers, and the C++ library. It needs no Qt.")

set(CPACK_DEBIAN_CONSOLE_PACKAGE_NAME stillgreen-console)
set(CPACK_DEBIAN_CONSOLE_PACKAGE_DEPENDS "stillgreen (= ${PROJECT_VERSION}), qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_CONSOLE_PACKAGE_RECOMMENDS fonts-inter)
set(CPACK_DEBIAN_CONSOLE_PACKAGE_SUGGESTS "fonts-noto-cjk, qt6-wayland")
set(CPACK_DEBIAN_CONSOLE_DESCRIPTION "The desktop console.")

set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-stillgreen)
set(CPACK_DEBIAN_PYTHON_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS "stillgreen (= ${PROJECT_VERSION}), python3 (>= 3.10)")
set(CPACK_DEBIAN_PYTHON_DESCRIPTION "The guard and a job's monitor, for Python.")
include(CPack)
