# The ways into the tracer from C and from other loggers. spdlog_sink.h needs only tare::compact.

# Its users need no C++20, and may have no C++ at all.
tare_library(compact_c SOURCES c_events.cc c_module.cc PRIVATE tare::compact)
set_target_properties(tare_compact_c PROPERTIES INTERFACE_COMPILE_FEATURES "")
target_compile_features(tare_compact_c PRIVATE cxx_std_20)
get_target_property(link_options tare_compact INTERFACE_LINK_OPTIONS)
target_link_options(tare_compact_c INTERFACE ${link_options})
# A project that has not enabled C++ links with the C compiler, which leaves out C++'s runtime.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "c[+][+]|^m$")
list(TRANSFORM runtime REPLACE "^.+$" "$<$<LINK_LANGUAGE:C>:\\0>")
target_link_libraries(tare_compact_c INTERFACE ${runtime})

if(TARE_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(testing)
endif()
