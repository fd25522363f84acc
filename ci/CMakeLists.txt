if(TARE_TESTS)
  add_test(NAME Layers.IncludesGoOneWay COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_includes_test.sh")
  add_test(NAME Packages.AreUnpackedOrNamed COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages_test.sh")
  set_tests_properties(Packages.AreUnpackedOrNamed PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME Jobs.FollowTheQuotaAndTheMemory COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/jobs_test.sh")
  add_test(NAME PossibleCpus.ChangeNothing
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/possible_cpus_test.sh" "${tare_BINARY_DIR}")
  set_tests_properties(PossibleCpus.ChangeNothing PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME Manual.TablesAreCurrent
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manual-tables" --check "${tare_BINARY_DIR}")
  set_tests_properties(Manual.TablesAreCurrent PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME Layers.TheLibrariesBuildAlone
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/libraries_alone_test.sh" "$<TARGET_FILE:tare>"
                   -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
endif()
