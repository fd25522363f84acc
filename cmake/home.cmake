# `tare`, and the programs that it expects in its own folder, beside the manifest.

function(_tare_targets_under result folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _tare_targets_under(more "${subfolder}")
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

add_executable(tare::tare ALIAS tare)

block()
  _tare_targets_under(targets "${tare_SOURCE_DIR}")
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(excluded OR NOT (folder STREQUAL tare_BINARY_DIR OR folder STREQUAL CMAKE_BINARY_DIR))
      continue()
    endif()
    set_property(GLOBAL APPEND PROPERTY tare_home_programs ${target})
    # After add_subdirectory(tare) a folder has the name `tare`, so the programs stay where they
    # are, and the user must pass --plugins to find the manifest.
    if(NOT IS_DIRECTORY "${CMAKE_BINARY_DIR}/tare")
      set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
    endif()
  endforeach()
endblock()
