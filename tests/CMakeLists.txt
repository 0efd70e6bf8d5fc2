find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_subdirectory(fuzz)

# What a test indexes in its own process stays out of the developer's cache.
set(cache XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)

# The tests' own code is not worth optimising, and compiles twice as fast without.
add_compile_options(-O0)

add_library(test-support STATIC
  support/fleets.cpp support/node.cpp support/peers.cpp support/polled_box.cpp support/properties.cpp support/sandbox.cpp
  support/values.cpp)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC evals-harness app-api GTest::gmock rapidcheck)

add_executable(stillgreen-example ../docs/examples/guarded_refund.cpp)
target_link_libraries(stillgreen-example PRIVATE Stillgreen::stillgreen)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS app/*.cpp core/*.cpp evals/*.cpp retrieval/*.cpp snapshots/*.cpp)
add_executable(stillgreen-tests ${sources} fuzz/replay_test.cpp)
target_link_libraries(stillgreen-tests PRIVATE app-cli app-remote embed fuzz-targets test-support GTest::gtest_main OpenSSL::Crypto)
add_dependencies(stillgreen-tests stillgreen stillgreen-eval stillgreen-example)
gtest_discover_tests(stillgreen-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT ${cache})

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/test_*.py)
foreach(module IN LISTS modules)
  add_test(NAME Python.${module} COMMAND /usr/bin/python3 -B -W error -m unittest ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python.${module} PROPERTIES ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=set:${PROJECT_SOURCE_DIR}/app/python")
endforeach()

# The web pages, in a real browser. The script exits 77 if this Node.js is too old for Playwright.
add_test(NAME Browser.Pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/node/pages.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(Browser.Pages PROPERTIES SKIP_RETURN_CODE 77)

if(STILLGREEN_CONSOLE)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
  file(GLOB sources CONFIGURE_DEPENDS ui/*.cpp)
  add_executable(stillgreen-console-tests ${sources})
  target_link_libraries(stillgreen-console-tests PRIVATE test-support ui Qt6::Test)
  add_dependencies(stillgreen-console-tests stillgreen stillgreen-console)
  gtest_discover_tests(stillgreen-console-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT ${cache})
endif()
