# The functions through which every plug-in registers, built in or not. docs/plugins.md has the
# manual. Registrations are only noted here; subjects.cmake turns them into programs once the whole
# project has been read, so their order doesn't matter.

function(_tare_register kind)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TEST_ONLY" "NAME;HEADER;TYPE" "LIBRARIES")
  set(call "tare_add_${kind}(NAME name HEADER file TYPE type [LIBRARIES target...])")
  if(arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_NAME OR NOT arg_HEADER OR NOT arg_TYPE)
    message(FATAL_ERROR "Expected ${call}")
  endif()
  if(NOT arg_NAME MATCHES "^[a-z][a-z0-9_-]*$")
    message(FATAL_ERROR "The ${kind} name '${arg_NAME}' must be lower-case letters, digits, - and _")
  endif()
  get_property(names GLOBAL PROPERTY tare_${kind}_names)
  if(arg_NAME IN_LIST names)
    message(FATAL_ERROR "There is a ${kind} named '${arg_NAME}' already")
  endif()
  cmake_path(ABSOLUTE_PATH arg_HEADER NORMALIZE)
  if(NOT EXISTS "${arg_HEADER}")
    message(FATAL_ERROR "The header of ${kind} '${arg_NAME}' does not exist: ${arg_HEADER}")
  endif()
  # An interface target carries LIBRARIES, as imported targets are visible only where found.
  add_library(tare_${kind}.${arg_NAME} INTERFACE)
  target_link_libraries(tare_${kind}.${arg_NAME} INTERFACE ${arg_LIBRARIES})
  set_target_properties(tare_${kind}.${arg_NAME} PROPERTIES TARE_HEADER "${arg_HEADER}"
                        TARE_TYPE "${arg_TYPE}" TARE_TEST_ONLY "${arg_TEST_ONLY}")
  set_property(GLOBAL APPEND PROPERTY tare_${kind}_names ${arg_NAME})
endfunction()

function(tare_add_tracer)
  _tare_register(tracer ${ARGN})
endfunction()

function(tare_add_collector)
  _tare_register(collector ${ARGN})
endfunction()

function(tare_add_workload)
  _tare_register(workload ${ARGN})
endfunction()

function(tare_add_probe_sink)
  _tare_register(probe_sink ${ARGN})
endfunction()

# Builds a pair that isn't built by default.
function(tare_add_subject)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TRACER;COLLECTOR" "")
  if(arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_TRACER OR NOT DEFINED arg_COLLECTOR)
    message(FATAL_ERROR "Expected tare_add_subject(TRACER name COLLECTOR name)")
  endif()
  set_property(GLOBAL APPEND PROPERTY tare_extra_pairs "${arg_TRACER}+${arg_COLLECTOR}")
endfunction()

# Lists a peer whose library is missing, so that `tare list` can say what to install.
function(tare_add_unavailable)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "KIND;NAME;INSTALL" "")
  set_property(GLOBAL APPEND PROPERTY tare_unavailable
               "{\"kind\": \"${arg_KIND}\", \"name\": \"${arg_NAME}\", \"install\": \"${arg_INSTALL}\"}")
endfunction()
