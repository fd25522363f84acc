tare_library(probes SOURCES probes.cc PUBLIC tare::base)
if(TARE_PROBES)
  find_path(TARE_SDT_INCLUDE_DIR sys/sdt.h REQUIRED)
  target_include_directories(tare_probes SYSTEM PRIVATE "${TARE_SDT_INCLUDE_DIR}")
else()
  target_compile_definitions(tare_probes PUBLIC TARE_NO_PROBES)
endif()

if(TARE_TESTS)
  add_test(NAME Probes.CompileOut
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compiled_out_test.sh"
                   -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
endif()
