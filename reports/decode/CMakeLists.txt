tare_library(decode
             SOURCES ctf_metadata.cc ctf_writer.cc decode.cc json_writer.cc output.cc selection.cc
                     text_writer.cc times.cc words.cc
             PUBLIC tare::base PRIVATE tare::compact_reader fmt::fmt)

find_package(nlohmann_json REQUIRED)
tare_test(decode SOURCES damage_test.cc decode_test.cc
          LIBRARIES tare::compact tare::decode tare::runner nlohmann_json::nlohmann_json DEPENDS tare)
if(TARE_TESTS)
  target_compile_options(decode_test PRIVATE $<$<CONFIG:Release>:-O0>)
endif()
