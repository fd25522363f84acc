# For tare_add_events with an installed tare. The libraries that hold the list of events, or code
# generated from it, are built again from their installed sources. The rest know events only by
# type, and added events change no built-in one.
cmake_policy(VERSION 3.25)
include(../installed.cmake)

set(TARE_BUILT_IN "${TARE_SOURCES}")
set(TARE_REBUILDING ON)
set(TARE_TESTS OFF)
set(TARE_INCLUDE_PATH "${TARE_TREE}" "${TARE_PREFIX}/include")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
get_property(flags GLOBAL PROPERTY tare_added_flags)
add_compile_options(${flags} -w)
include(../targets.cmake)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
_tare_generate_catalogue("${TARE_HOME}/libexec/tare-catalogue"
                         "${TARE_PREFIX}/include/tare/events.toml" "${generated}")
file(GLOB added_before "${TARE_SOURCES}/events-*.toml")  # By the installed copy's own build.
set_property(TARGET tare_catalogue PROPERTY TARE_EVENT_FILES ${added_before})
get_property(folders TARGET tare_installed::contracts PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM folders "${TARE_TREE}/generated")
set_property(TARGET tare_installed::contracts
             PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${generated}" ${folders})
add_dependencies(tare::contracts tare_catalogue)

# An earlier configuration may have left links to the installed helpers.
file(GLOB helpers "${CMAKE_BINARY_DIR}/libexec/tare-*")
foreach(helper IN LISTS helpers)
  if(IS_SYMLINK "${helper}")
    file(REMOVE "${helper}")
  endif()
endforeach()

foreach(folder IN LISTS TARE_REBUILT_FOLDERS)
  add_subdirectory("${TARE_SOURCES}/${folder}" ${folder})
endforeach()
