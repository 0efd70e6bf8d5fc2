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

stillgreen_module(snapshots
  SOURCES
    diagnostic/binding.cpp diagnostic/draft.cpp diagnostic/from_assessment.cpp diagnostic/reader.cpp
    diagnostic/snapshot.cpp diagnostic/stored_assessment.cpp diagnostic/writer.cpp
    documents/document.cpp documents/folder.cpp documents/front_matter.cpp
    event_file.cpp evidence_file.cpp record_set.cpp run_receipts.cpp samples.cpp
  USES core
  PRIVATE yaml-cpp)
