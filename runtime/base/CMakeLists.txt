tare_library(base SOURCES *.cc PUBLIC Threads::Threads PRIVATE fmt::fmt)
# Only the harness needs these, so they stay out of programs that link just the tracer or collector.
set_source_files_properties(paths.cc process.cc subreaper.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES *_test.cc LIBRARIES tare::base)
