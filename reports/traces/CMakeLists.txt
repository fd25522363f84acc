find_package(ZLIB REQUIRED)
find_library(TARE_DW_LIBRARY dw REQUIRED)
find_path(TARE_DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
find_library(TARE_ELF_LIBRARY elf REQUIRED)
find_path(TARE_ELF_INCLUDE_DIR libelf.h REQUIRED)
find_path(TARE_PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

tare_library(traces SOURCES */*.cc PUBLIC tare::compact_reader tare::formats
             PRIVATE tare::function_names fmt::fmt ZLIB::ZLIB "${TARE_DW_LIBRARY}" "${TARE_ELF_LIBRARY}")
target_include_directories(tare_traces SYSTEM PRIVATE "${TARE_DW_INCLUDE_DIR}" "${TARE_ELF_INCLUDE_DIR}"
                           "${TARE_PROTOZERO_INCLUDE_DIR}")

tare_test(traces SOURCES */*_test.cc
          LIBRARIES tare::compact_tracer tare::launch tare::traces rapidcheck ZLIB::ZLIB DEPENDS tare)
if(TARE_TESTS)
  target_include_directories(traces_test SYSTEM PRIVATE "${TARE_PROTOZERO_INCLUDE_DIR}")
endif()

# For ci/test-perfetto.
add_executable(sample_server EXCLUDE_FROM_ALL testing/sample_server.cc)
target_link_libraries(sample_server PRIVATE tare::compact)
if(TARE_TESTS)
  add_dependencies(tests sample_server)
endif()
