# find_package(tare) gives the libraries, such as tare::compact and tare::gc, and the tare_add_*
# functions. docs/plugins.md has the manual.

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(tare_FOUND FALSE)
  set(tare_NOT_FOUND_MESSAGE "tare needs CMake 3.25 or later")
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

# In a directory of its own, so that no variable of tare's, and no target of its dependencies,
# reaches the project. Its own targets and functions are global.
if(NOT TARGET tare::base)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/import" "${CMAKE_BINARY_DIR}/_tare/import"
                   EXCLUDE_FROM_ALL)
endif()
if(NOT TARGET tare::base)
  set(tare_FOUND FALSE)
  set(tare_NOT_FOUND_MESSAGE "tare needs fmt. On Debian: apt-get install libfmt-dev")
endif()
