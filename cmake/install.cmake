# What `cmake --install` puts where. docs/install.md lists it. Every path in the installed copy is
# relative to its prefix, so it may be moved.

include(CMakePackageConfigHelpers)

# The folders that package/rebuild compiles again when a project adds events.
set(TARE_REBUILT_FOLDERS tracers/support tracers/text tracers/compact/adapter tracers/barectf
    tracers/lttng tracers/quill tracers/spdlog workloads/shapes workloads/events workloads/retention
    harness/conformance/tracers)
set(TARE_NOT_INSTALLED REGEX "/(testing|fixtures|mutants|soak|model|go|java)$|_test[.]cc$|/testing[.]h$" EXCLUDE)
# Installed folders get these permissions, whatever the installer's umask.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# tare's own libraries among the arguments, and all that those link.
function(_tare_linked_libraries result)
  set(pending ${ARGN})
  set(names "")
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX MATCH "tare::([a-z0-9_]+)" alias "${library}")
    set(name ${CMAKE_MATCH_1})
    if(TARGET "${alias}" AND NOT name IN_LIST names)
      list(APPEND names ${name})
      get_property(links TARGET tare_${name} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${links})
    endif()
  endwhile()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `registrations` to the calls that register the installed plug-ins, and adds to `roots`.
function(_tare_describe_plugins)
  set(calls "")
  foreach(kind tracer collector workload probe_sink)
    get_property(shipped GLOBAL PROPERTY tare_shipped_${kind}s)
    get_property(unavailable GLOBAL PROPERTY tare_unavailable_${kind}s)
    foreach(name IN LISTS shipped)
      foreach(property HEADER TYPE LIBRARIES TAKES_SHAPES)
        get_property(${property} TARGET tare_${kind}.${name} PROPERTY TARE_${property})
      endforeach()
      list(APPEND roots ${LIBRARIES})
      list(JOIN LIBRARIES " " libraries)
      set(option "")
      if(TAKES_SHAPES)
        set(option TAKES_SHAPES)
      endif()
      string(APPEND calls "  _tare_register_installed(${kind} ${name} \"${HEADER}\" \"${TYPE}\" "
                          "\"${option}\" ${libraries})\n")
    endforeach()
    foreach(name IN LISTS unavailable)
      string(APPEND calls "  tare_add_unavailable(KIND ${kind} NAME ${name} "
                          "INSTALL \"the installed tare was built without it\")\n")
    endforeach()
  endforeach()
  get_property(foreign GLOBAL PROPERTY tare_foreign_collectors)
  foreach(name IN LISTS foreign)
    string(APPEND calls "  _tare_claim_name(collector ${name})\n")
  endforeach()
  set(registrations "${calls}" PARENT_SCOPE)
  set(roots ${roots} PARENT_SCOPE)
endfunction()

function(_tare_install_package)
  set(roots tare::compact tare::compact_c tare::compact_reader tare::functions tare::gc)
  if(TARE_HARNESS)
    list(APPEND roots tare::subject tare::conformance_tracer tare::conformance_collector
         tare::conformance_probe_sink tare::tracer_support tare::workload_support)
    _tare_describe_plugins()
  endif()
  _tare_linked_libraries(names ${roots})
  foreach(name IN LISTS names)
    set_target_properties(tare_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS tare_${name} EXPORT tare ARCHIVE DESTINATION ${TARE_INSTALL_HOME}/lib)
  endforeach()

  set(package lib/cmake/tare)
  set(made "${tare_BINARY_DIR}/generated/package")
  _tare_subject_flags(flags)
  configure_file(cmake/package/installed.cmake.in "${made}/installed.cmake" @ONLY)
  write_basic_package_version_file("${made}/tare-config-version.cmake"
                                   COMPATIBILITY SameMinorVersion)
  install(EXPORT tare NAMESPACE tare_installed:: FILE tare-targets.cmake DESTINATION ${package})
  install(DIRECTORY cmake/package/ "${made}/" DESTINATION ${package} PATTERN "*.in" EXCLUDE)
  install(FILES cmake/dependencies.cmake cmake/events.cmake cmake/inputs.cmake
                cmake/inputs_script.cmake cmake/manifest.cmake cmake/plugins.cmake cmake/programs.cmake
                cmake/subject_flags.cmake cmake/subjects.cmake cmake/targets.cmake
          DESTINATION ${package})
endfunction()

# A file for pkg-config that links these of tare's libraries, with their link options.
function(_tare_install_pkg_config name description)
  set(options "")
  foreach(library IN LISTS ARGN)
    get_property(own TARGET tare_${library} PROPERTY INTERFACE_LINK_OPTIONS)
    list(APPEND options ${own})
  endforeach()
  list(REMOVE_DUPLICATES options)
  list(TRANSFORM ARGN PREPEND -ltare_ OUTPUT_VARIABLE archives)
  list(JOIN archives " " archives)
  # pkg-config would escape the * in a pattern of symbols, so the patterns go in a file.
  set(export "^LINKER:--export-dynamic-symbol=")
  set(exports ${options})
  list(FILTER exports INCLUDE REGEX ${export})
  list(TRANSFORM exports REPLACE ${export} "")
  list(FILTER options EXCLUDE REGEX ${export})
  list(TRANSFORM options REPLACE "^LINKER:" "-Wl,")
  list(JOIN options " " options)
  set(made "${tare_BINARY_DIR}/generated/pkgconfig")
  file(CONFIGURE OUTPUT "${made}/${name}.exports" CONTENT "{ @exports@; };\n" @ONLY)
  configure_file(cmake/package/library.pc.in "${made}/${name}.pc" @ONLY)
  install(FILES "${made}/${name}.exports" DESTINATION ${TARE_INSTALL_HOME}/lib)
  install(FILES "${made}/${name}.pc" DESTINATION lib/pkgconfig)
endfunction()

function(_tare_install_programs folder)
  if(ARGN)
    # A dependency outside the system's folders is found where it was when tare was built.
    set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH ${CMAKE_BUILD_RPATH})
    install(TARGETS ${ARGN} RUNTIME DESTINATION ${folder} LIBRARY DESTINATION ${folder})
  endif()
endfunction()

# The same layout as the build folder's, so that the same manifest serves.
function(_tare_install_home)
  foreach(part home subjects conformance libexec)
    get_property(programs GLOBAL PROPERTY tare_${part}_programs)
    string(REGEX REPLACE "/home$" "" folder ${TARE_INSTALL_HOME}/${part})
    _tare_install_programs(${folder} ${programs})
  endforeach()
  install(FILES "${tare_BINARY_DIR}/tare-manifest.json" DESTINATION ${TARE_INSTALL_HOME})
  install(FILES "${tare_BINARY_DIR}/tare-environment" DESTINATION ${TARE_INSTALL_HOME} OPTIONAL)
  foreach(ports go java)
    install(DIRECTORY "${tare_BINARY_DIR}/subjects/${ports}" DESTINATION ${TARE_INSTALL_HOME}/subjects
            PATTERN "build*" PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
  endforeach()
  get_property(event_files GLOBAL PROPERTY tare_event_files)
  set(number 100)  # So that their names sort in the catalogue's order.
  foreach(file IN LISTS event_files)
    math(EXPR number "${number} + 1")
    install(FILES "${file}" DESTINATION ${TARE_INSTALL_SOURCES} RENAME events-${number}.toml)
  endforeach()
  file(MAKE_DIRECTORY "${tare_BINARY_DIR}/generated/bin")
  install(PROGRAMS ci/gate-revision DESTINATION ${TARE_INSTALL_HOME} RENAME tare-gate-revision)
  install(PROGRAMS ci/jobs DESTINATION ${TARE_INSTALL_HOME})
  foreach(program tare tare-gate-revision)
    file(CREATE_LINK ../${TARE_INSTALL_HOME}/${program} "${tare_BINARY_DIR}/generated/bin/${program}"
         SYMBOLIC)
  endforeach()
  install(DIRECTORY "${tare_BINARY_DIR}/generated/bin" DESTINATION .)
endfunction()

function(_tare_install_completion shell folder name)
  set(script "${tare_BINARY_DIR}/generated/completion.${shell}")
  add_custom_command(OUTPUT "${script}" COMMAND tare completion ${shell} > "${script}" DEPENDS tare
                     COMMENT "Generating the completion for ${shell}" VERBATIM)
  add_custom_target(tare_completion_${shell} ALL DEPENDS "${script}")
  install(FILES "${script}" DESTINATION share/${folder} RENAME ${name})
endfunction()

# The headers, and the templates from which programs.cmake makes an outside project's programs.
function(_tare_install_headers)
  foreach(folder IN LISTS ARGN)
    install(DIRECTORY ${folder}/ DESTINATION ${TARE_INSTALL_TREE}/${folder}
            FILES_MATCHING PATTERN "*.h" PATTERN "*.cc.in" ${TARE_NOT_INSTALLED})
  endforeach()
endfunction()

install(DIRECTORY include/tare DESTINATION include PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md DESTINATION share/doc/tare)
install(FILES LICENSE DESTINATION share/doc/tare RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/tare REGEX "/examples/(CMakeLists[.]txt|.*/build)$" EXCLUDE)
_tare_install_headers(runtime tracers collectors)
cmake_language(DEFER CALL _tare_install_package)
_tare_install_pkg_config(tare-compact "An always-on flight recorder for C and C++" compact_c compact)
_tare_install_pkg_config(tare-functions "Traces every function of an instrumented program"
                         functions function_names compact_c compact)
if(NOT TARE_HARNESS)
  return()
endif()

cmake_language(DEFER CALL _tare_install_home)
_tare_install_headers(workloads harness/subject harness/counters harness/conformance)
install(FILES "${tare_BINARY_DIR}/generated/tare/catalogue.h"
              "${tare_BINARY_DIR}/generated/tare/added_events.h"
        DESTINATION ${TARE_INSTALL_TREE}/generated/tare)
_tare_install_completion(bash bash-completion/completions tare)
_tare_install_completion(zsh zsh/vendor-completions _tare)
_tare_install_completion(fish fish/vendor_completions.d tare.fish)
install(DIRECTORY ci/templates DESTINATION share/tare USE_SOURCE_PERMISSIONS)
install(DIRECTORY tracers/sinks/ DESTINATION share/tare/bpftrace FILES_MATCHING PATTERN "*.bt")
foreach(folder IN LISTS TARE_REBUILT_FOLDERS)
  install(DIRECTORY ${folder}/ DESTINATION ${TARE_INSTALL_SOURCES}/${folder}
          FILES_MATCHING PATTERN "*.cc" PATTERN CMakeLists.txt ${TARE_NOT_INSTALLED})
endforeach()
