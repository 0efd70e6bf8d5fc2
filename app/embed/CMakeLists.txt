# The one public header, and a shared library that exports nothing else.
add_library(embed SHARED stillgreen.cpp)
add_library(Stillgreen::stillgreen ALIAS embed)
set_target_properties(embed PROPERTIES
  OUTPUT_NAME stillgreen EXPORT_NAME stillgreen VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(embed
  PRIVATE ${PROJECT_SOURCE_DIR}
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(embed INTERFACE cxx_std_17)
target_link_libraries(embed PRIVATE app-decisions OpenSSL::Crypto)
target_link_options(embed PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Stillgreen)
write_basic_package_version_file(StillgreenConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS embed EXPORT Stillgreen COMPONENT command)
install(FILES stillgreen.h TYPE INCLUDE COMPONENT command)
install(EXPORT Stillgreen NAMESPACE Stillgreen:: FILE StillgreenConfig.cmake DESTINATION ${package} COMPONENT command)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/StillgreenConfigVersion.cmake DESTINATION ${package} COMPONENT command)
