# What the harness needs beyond fmt, each as KIND:NAME:DEBIAN_PACKAGE, but for Boost.JSON, which no
# one package provides everywhere. tare::compact needs only zstd of it, and tare::gc none.

# For subjects and conformance programs, so an outside project links these too.
set(TARE_PLUGIN_DEPENDENCIES
    package:benchmark:libbenchmark-dev package:Boost:libboost-context-dev
    package:GTest:libgtest-dev library:elf:libelf-dev
    library:pcap:libpcap-dev library:pfm:libpfm4-dev library:z:zlib1g-dev
    library:zstd:libzstd-dev
    header:sys/sdt.h:systemtap-sdt-dev header:valgrind/callgrind.h:valgrind)
# For building `tare` itself.
set(TARE_PROGRAM_DEPENDENCIES package:CLI11:libcli11-dev package:tomlplusplus:libtomlplusplus-dev
    library:dw:libdw-dev library:icuuc:libicu-dev
    header:protozero/pbf_builder.hpp:libprotozero-dev boost_json)

# Sets TARE_BOOST_JSON_INCLUDE_DIR, and `advice` to what to do if it is not found. Only headers are
# needed, and only by one file of `tare`, so they may be of another Boost than the system's. The
# first hint is where ci/build unpacks them. ci/gate-revision sets the second for its copies of a tree.
function(tare_find_boost_json advice)
  find_path(TARE_BOOST_JSON_INCLUDE_DIR boost/json.hpp DOC "The folder that holds boost/json.hpp"
            HINTS "${tare_SOURCE_DIR}/build-packages/boost-json/root/usr/include"
                  ENV TARE_BOOST_JSON_HINT ${Boost_INCLUDE_DIRS})
  set(${advice} "" PARENT_SCOPE)
  if(NOT TARE_BOOST_JSON_INCLUDE_DIR)
    set(${advice} "Boost.JSON needs the headers of Boost 1.81 or later. To keep an older Boost \
installed, as on Debian 12, unpack them and pass -DTARE_BOOST_JSON_INCLUDE_DIR=$PWD/boost/usr/include:
  apt-get download libboost1.81-dev && dpkg-deb --extract libboost1.81-dev_*.deb boost" PARENT_SCOPE)
  endif()
endfunction()

function(_tare_find_dependency result kind name)
  set(found "found-NOTFOUND")
  if(kind STREQUAL library)
    find_library(found ${name} NO_CACHE)
  elseif(kind STREQUAL header)
    find_path(found ${name} NO_CACHE)
  elseif(name STREQUAL Boost)
    find_package(Boost 1.74 QUIET CONFIG COMPONENTS context)
    set(found ${Boost_FOUND})
  elseif(TARGET ${name}::${name} OR (name STREQUAL GTest AND TARGET GTest::gtest))
    set(found ON)  # The project has its own.
  else()
    find_package(${name} QUIET)
    set(found ${${name}_FOUND})
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# If any is missing, sets the global property tare_harness_lack, which the tare_add_* calls report.
function(_tare_find_dependencies)
  set(missing "")
  set(advice "")
  foreach(dependency IN LISTS ARGN)
    if(dependency STREQUAL boost_json)
      tare_find_boost_json(advice)
      continue()
    endif()
    string(REPLACE ":" ";" parts ${dependency})
    list(POP_FRONT parts kind name package)
    _tare_find_dependency(is_found ${kind} ${name})
    if(NOT is_found)
      string(APPEND missing " ${package}")
    endif()
  endforeach()
  if(missing)
    string(PREPEND advice "On Debian:\n  apt-get install${missing}\n")
  endif()
  if(advice)
    set_property(GLOBAL PROPERTY tare_harness_lack "some of its dependencies are missing. ${advice}")
  endif()
endfunction()
