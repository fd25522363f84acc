# The Debian package: `cpack --config build/CPackConfig.cmake`.

block()
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The tare maintainers")
  set(CPACK_PACKAGE_DIRECTORY "${tare_BINARY_DIR}")
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_PACKAGE_DESCRIPTION
      "Measures what a tracer or a garbage collector costs a program, and checks that it keeps its
promises. Holds the program, its subjects, and a CMake package for plugging in your own.")
  # Nothing is stripped: counters and bpftrace find the subjects' functions by name.

  # The programs' shared libraries, and then all that find_package(tare) and a build need.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
  set(depends ${TARE_PLUGIN_DEPENDENCIES})
  list(TRANSFORM depends REPLACE "^.*:" "")
  list(TRANSFORM depends REPLACE boost-context
       boost-context${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
  list(PREPEND depends "cmake (>= 3.25)" g++ make libfmt-dev
       "gnuplot-nox | gnuplot-x11 | gnuplot-qt")
  list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

  # The peers' programs, and what it takes to pair a peer with an outside workload or events.
  set(recommends bpftrace golang-go libbabeltrace2-dev libgc-dev liblttng-ust-dev libspdlog-dev
      lttng-tools pkgconf python3-barectf)
  list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "babeltrace2, default-jdk-headless")

  include(CPack)
endblock()
