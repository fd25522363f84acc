if(NOT TARE_TESTS)
  return()
endif()

tare_library(soak SOURCES scenario.cc service.cc supervisor.cc PUBLIC tare::collector_contract
             PRIVATE tare::gc tare::stw_collector tare::fibers tare::null_tracer fmt::fmt)
add_executable(tare-soak EXCLUDE_FROM_ALL main.cc)
target_link_libraries(tare-soak PRIVATE tare::soak fmt::fmt)
set_target_properties(tare-soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
set_target_properties(tare_soak PROPERTIES EXCLUDE_FROM_ALL ON)
tare_test(soak SANITIZED SOURCES soak_test.cc LIBRARIES tare::soak DEPENDS tare-soak)
