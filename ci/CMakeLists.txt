if(TARE_TESTS)
  add_test(NAME Layers.IncludesGoOneWay COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.sh")
endif()
