# The samples are compiled in, so that `stillgreen demo` works far from the checkout.
file(GLOB samples CONFIGURE_DEPENDS samples/*.json samples/*.jsonl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${samples})
foreach(sample IN LISTS samples)
  cmake_path(GET sample FILENAME file)
  file(READ ${sample} text)
  string(APPEND rows "Sample{\"${file}\", R\"sample(${text})sample\"},\n")
endforeach()
file(CONFIGURE OUTPUT sample_files.inc CONTENT "@rows@" @ONLY)
set_source_files_properties(samples.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} COMPILE_OPTIONS -Wno-overlength-strings)

stillgreen_module(USES core-ledger core-net PRIVATE core-markdown PkgConfig::ical PkgConfig::utf8proc tomlplusplus::tomlplusplus yaml-cpp)
