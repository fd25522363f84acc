# Lets `tare` tell that a program of an outside project is stale. After each link, the build writes
# PROGRAM.inputs, a list of the files that went into the program, as the compiler and the linker
# reported them. inputs_script.cmake does the work at build time.
#
# A build must also cure whatever `tare` calls stale, though Make and Ninja don't know of every
# input: one given as -lNAME, say. So each link depends on a stamp, which the target
# tare_check_inputs touches when a listed file has changed.

# `target`, and the project's libraries that it may link, directly or not.
function(_tare_compiled_targets_behind result target)
  set(pending ${target})
  set(seen "")
  set(compiled "")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending name)
    if(NOT TARGET "${name}")
      continue()
    endif()
    get_property(original TARGET ${name} PROPERTY ALIASED_TARGET)
    if(original)
      set(name ${original})
    endif()
    get_property(type TARGET ${name} PROPERTY TYPE)
    if(name IN_LIST seen OR NOT (name STREQUAL target OR type MATCHES "_LIBRARY$"))
      continue()
    endif()
    list(APPEND seen ${name})
    get_property(imported TARGET ${name} PROPERTY IMPORTED)
    if(NOT imported AND NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND compiled ${name})
    endif()
    # Sources may name a library too, as $<TARGET_OBJECTS:name>.
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT SOURCES
                     INTERFACE_SOURCES)
      get_property(value TARGET ${name} PROPERTY ${property})
      # Any word of a generator expression may be a target, whatever its condition comes to.
      string(REPLACE "::" "\t" value "${value}")
      string(REGEX MATCHALL "[^]$<>:,;[]+" words "${value}")
      string(REPLACE "\t" "::" words "${words}")
      list(APPEND pending ${words})
    endforeach()
  endwhile()
  set(${result} ${compiled} PARENT_SCOPE)
endfunction()

# Has the linker report a target's inputs. Appends to `link_folders`, `link_reports` and `stamps` in
# the caller's scope.
macro(_tare_watch_link target)
  set(stamp "${CMAKE_BINARY_DIR}/generated/inputs/${target}.stamp")
  set(report CMakeFiles/${target}.inputs.d)
  get_property(watched GLOBAL PROPERTY tare_input_stamps)
  if(NOT stamp IN_LIST watched)
    set_property(GLOBAL APPEND PROPERTY tare_input_stamps "${stamp}")
    # Passed as a library, so that it comes after the same option that CMake 3.27 and later add.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES -Wl,--dependency-file=${report})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${stamp}")
    add_dependencies(${target} tare_check_inputs)
  endif()
  set(link_folder "${CMAKE_BINARY_DIR}")
  if(NOT CMAKE_GENERATOR MATCHES Ninja)
    get_target_property(link_folder ${target} BINARY_DIR)
  endif()
  list(APPEND link_folders "${link_folder}")
  list(APPEND link_reports ${report})
  list(APPEND stamps "${stamp}")
endmacro()

function(_tare_track_inputs program)
  foreach(list objects sources link_folders link_reports stamps)
    set(${list} "")
  endforeach()
  _tare_compiled_targets_behind(targets ${program})
  foreach(target IN LISTS targets)
    list(APPEND objects "$<TARGET_OBJECTS:${target}>")
    get_target_property(source_folder ${target} SOURCE_DIR)
    get_property(files TARGET ${target} PROPERTY SOURCES)
    string(GENEX_STRIP "${files}" files)
    foreach(file IN LISTS files ITEMS CMakeLists.txt)
      cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${source_folder}" NORMALIZE)
      list(APPEND sources "${file}")
    endforeach()
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY)$")
      _tare_watch_link(${target})
    endif()
  endforeach()

  set(ninja "")
  if(CMAKE_GENERATOR MATCHES Ninja)
    set(ninja "${CMAKE_MAKE_PROGRAM}")
  endif()
  set(text "set(program [==[$<TARGET_FILE:${program}>]==])\n")
  foreach(variable ninja objects sources link_folders link_reports stamps)
    string(APPEND text "set(${variable} [==[${${variable}}]==])\n")
  endforeach()
  set(facts "${CMAKE_BINARY_DIR}/generated/inputs/${program}-$<CONFIG>.cmake")
  file(GENERATE OUTPUT "${facts}" CONTENT "${text}")
  set_property(GLOBAL APPEND PROPERTY tare_input_facts "${facts}")
  add_custom_command(TARGET ${program} POST_BUILD VERBATIM WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
                     COMMAND "${CMAKE_COMMAND}" "-DLIST=${facts}"
                             -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/inputs_script.cmake")
endfunction()

function(_tare_define_input_check)
  get_property(facts GLOBAL PROPERTY tare_input_facts)
  get_property(stamps GLOBAL PROPERTY tare_input_stamps)
  add_custom_target(tare_check_inputs BYPRODUCTS ${stamps} VERBATIM
                    COMMENT "Looking for changed libraries"
                    COMMAND "${CMAKE_COMMAND}" "-DCHECK=${facts}"
                            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/inputs_script.cmake")
endfunction()
