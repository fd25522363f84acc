tare_library(java SOURCES *.cc
             PUBLIC tare::subject tare::json_workload tare::server_workload tare::splay_workload
                    tare::trees_workload
             PRIVATE tare::import fmt::fmt ${CMAKE_DL_LIBS})

add_executable(tare-java java_main.cc)
target_link_libraries(tare-java PRIVATE tare::java tare::null_tracer fmt::fmt)
set_target_properties(tare-java PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")
