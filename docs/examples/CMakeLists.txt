add_executable(flight_recorder flight_recorder.cc)
target_link_libraries(flight_recorder PRIVATE tare::compact)
