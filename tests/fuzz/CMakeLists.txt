add_library(fuzz-targets STATIC targets.cpp)
target_include_directories(fuzz-targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz-targets PUBLIC app-mcp)

# Every build compiles the entry point, so that it is kept in step. Only the address preset can link it.
add_library(fuzz-entry OBJECT fuzzer.cpp)
target_link_libraries(fuzz-entry PUBLIC fuzz-targets)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(stillgreen-fuzz)
  target_link_libraries(stillgreen-fuzz PRIVATE fuzz-entry)
  target_link_options(stillgreen-fuzz PRIVATE -fsanitize=fuzzer)
endif()
