tare_library(decode
             SOURCES ctf_metadata.cc ctf_writer.cc decode.cc json_text.cc json_writer.cc kw_writer.cc
                     output.cc perfetto_writer.cc probe_tracks.cc scopes.cc selection.cc
                     text_writer.cc timeline.cc times.cc words.cc
             PUBLIC tare::base tare::compact_reader PRIVATE fmt::fmt)

find_package(nlohmann_json REQUIRED)
tare_test(decode SOURCES damage_test.cc decode_test.cc perfetto_test.cc
                         ../profile/kw_test.cc ../profile/scopes_test.cc
          LIBRARIES tare::compact_tracer tare::profile tare::runner nlohmann_json::nlohmann_json
          DEPENDS tare)
if(TARE_TESTS)
  target_compile_options(decode_test PRIVATE $<$<CONFIG:Release>:-O0>)
endif()
