# One test over whichever peers were found, and of scopes under tare's own tracers too. Included
# after their folders.
block()
  foreach(name barectf barectf-coarse lttng quill spdlog)
    if(TARGET tare_tracer.${name})
      get_target_property(header tare_tracer.${name} TARE_HEADER)
      get_target_property(type tare_tracer.${name} TARE_TYPE)
      string(APPEND includes "#include \"${header}\"\n")
      list(APPEND types ${type})
      list(APPEND libraries tare_tracer.${name})
    endif()
  endforeach()
  if(TARE_TESTS AND libraries)
    list(JOIN types ", " types)
    set(generated "${PROJECT_BINARY_DIR}/generated/peers")
    file(CONFIGURE OUTPUT "${generated}/installed_peers.h" @ONLY
         CONTENT "#pragma once\n@includes@using InstalledPeers = testing::Types<@types@>;\n")
    file(CONFIGURE OUTPUT "${generated}/recording_tracers.h" @ONLY CONTENT [[
#pragma once
#include "tracers/compact/adapter/compact_tracer.h"
#include "tracers/text/text_tracer.h"
@includes@using RecordingTracers =
    testing::Types<tare::CompactTracer, tare::CompactCoarseTracer, tare::TextTracer, @types@>;
]])
    tare_test(peers
              SOURCES "${CMAKE_CURRENT_LIST_DIR}/peers_test.cc"
                      "${CMAKE_CURRENT_LIST_DIR}/scopes_test.cc"
              LIBRARIES ${libraries} tare_tracer.compact tare_tracer.text tare::fibers
                        tare::stw_collector)
    target_include_directories(peers_test PRIVATE "${generated}")
  endif()
endblock()
