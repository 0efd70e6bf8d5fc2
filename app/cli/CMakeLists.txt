stillgreen_module(USES app-bridge app-http app-mcp PRIVATE CLI11::CLI11)

add_executable(stillgreen main.cpp)
target_link_libraries(stillgreen PRIVATE allocator app-cli)
install(TARGETS stillgreen COMPONENT command)

add_custom_command(TARGET stillgreen POST_BUILD
  COMMAND stillgreen generate man | gzip -9n > stillgreen.1.gz
  COMMAND stillgreen generate bash > stillgreen.bash
  COMMAND stillgreen generate zsh > _stillgreen)
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${made}/stillgreen.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
install(FILES ${made}/stillgreen.bash RENAME stillgreen DESTINATION share/bash-completion/completions COMPONENT command)
install(FILES ${made}/_stillgreen DESTINATION share/zsh/vendor-completions COMPONENT command)
