# The libraries that a program can use alone, with none of the harness's dependencies.

add_subdirectory(runtime/base)
add_subdirectory(tracers/compact)
add_subdirectory(tracers/functions)

find_path(TARE_SDT_INCLUDE_DIR sys/sdt.h)
if(TARE_PROBES AND NOT TARE_SDT_INCLUDE_DIR)
  message(STATUS "tare::gc is left out: its probes need sys/sdt.h, from systemtap-sdt-dev")
  return()
endif()
foreach(folder runtime/probes runtime/mutators include/tare collectors/heap collectors/concurrent)
  add_subdirectory(${folder})
endforeach()
