# The two kinds of program that plug-ins are compiled into: subjects, and conformance programs.

# Makes `source` from one of harness/'s templates, with the caller's variables. TARE_BUILT_IN is kept
# in a property because programs are defined later, in the scope of the user's project.
set_property(GLOBAL PROPERTY tare_harness_folder "${TARE_BUILT_IN}/harness")
function(_tare_instantiate template source)
  get_property(harness_folder GLOBAL PROPERTY tare_harness_folder)
  configure_file("${harness_folder}/${template}" "${source}" @ONLY)
endfunction()

# The caller's variables from which a program is made. _tare_use appends to them, and sets `type`.
macro(_tare_start_program)
  set(includes "")
  set(contracts "")
  set(outside_files "")
  set(libraries ${ARGN})
endmacro()

function(_tare_contract_of result kind)
  set(kinds tracer collector workload probe_sink)
  set(contracts OfTracer OfCollector OfWorkload OfProbeSink)
  list(FIND kinds ${kind} index)
  list(GET contracts ${index} contract)
  set(${result} ${contract} PARENT_SCOPE)
endfunction()

macro(_tare_use kind name)
  get_target_property(header tare_${kind}.${name} TARE_HEADER)
  get_target_property(type tare_${kind}.${name} TARE_TYPE)
  get_target_property(files tare_${kind}.${name} TARE_OUTSIDE_FILES)
  string(APPEND includes "#include \"${header}\"\n")
  _tare_contract_of(contract ${kind})
  string(APPEND contracts "static_assert(sizeof(tare::contract::${contract}<${type}>) > 0);\n")
  list(APPEND libraries tare_${kind}.${name})
  list(APPEND outside_files ${files})
endmacro()

# An outside type is held to its contract before any program that uses it is compiled, so a missing
# part is reported once, with no cascade of errors.
function(_tare_define_contract_check kind name)
  _tare_start_program(tare::contracts)
  _tare_use(${kind} ${name})
  set(source "${CMAKE_BINARY_DIR}/generated/contracts/${kind}-${name}.cc")
  file(CONFIGURE OUTPUT "${source}" @ONLY
       CONTENT "#include \"harness/subject/contract_errors.h\"\n@includes@@contracts@")
  add_library(tare_${kind}.${name}.contract OBJECT EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(tare_${kind}.${name}.contract PRIVATE ${libraries})
  tare_optimize(tare_${kind}.${name}.contract)
  # Ninja would start compiling a program beside an object library, but not beside this.
  set(stamp "${source}.checked")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
                     DEPENDS tare_${kind}.${name}.contract "$<TARGET_OBJECTS:tare_${kind}.${name}.contract>"
                     COMMENT "The type ${type} meets its contract" VERBATIM)
  add_custom_target(tare_${kind}.${name}.checked DEPENDS "${stamp}")
endfunction()

# Makes FOLDER/FILE from a template, with the caller's variables. The remaining arguments describe
# it in the manifest's list of the same name as the folder.
function(_tare_define_program target folder file template)
  get_property(setting GLOBAL PROPERTY tare_setting)
  set(source "${CMAKE_BINARY_DIR}/generated/${folder}/${file}.cc")
  _tare_instantiate(${template} "${source}")
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE ${libraries})
  foreach(library IN LISTS libraries)
    if(TARGET ${library}.checked)
      add_dependencies(${target} ${library}.checked)
    endif()
  endforeach()
  # A generator expression keeps multi-config generators from adding a folder for the configuration.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file}
                        RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/${folder}>")
  add_dependencies(tare_${folder}_programs ${target})
  set_property(GLOBAL APPEND PROPERTY tare_${folder}_programs ${target})
  if(setting STREQUAL tree)
    set(outside_files "")
  else()
    tare_optimize(${target})
    get_property(event_files GLOBAL PROPERTY tare_event_files)
    list(APPEND outside_files ${event_files} "${source}")
    list(REMOVE_DUPLICATES outside_files)
    _tare_track_inputs(${target})
  endif()
  _tare_note_in_manifest(${folder} ${ARGN} program ${folder}/${file} SOURCES ${outside_files})
endfunction()

function(_tare_define_subject tracer collector workloads)
  _tare_start_program(tare::subject)
  set(additions "")
  _tare_use(tracer ${tracer})
  set(tracer_type "${type}")
  _tare_use(collector ${collector})
  set(collector_type "${type}")
  get_property(probe_sinks GLOBAL PROPERTY tare_shipped_probe_sinks)
  foreach(kind probe_sink workload)
    foreach(name IN LISTS ${kind}s)
      _tare_use(${kind} ${name})
      string(APPEND additions "  subject.add_${kind}<${type}>(\"${name}\");\n")
    endforeach()
  endforeach()
  set_property(GLOBAL PROPERTY tare_has_subject_tracer.${tracer} ON)
  set_property(GLOBAL PROPERTY tare_has_subject_collector.${collector} ON)
  _tare_subject_flags(flags)
  set(pair "${tracer}+${collector}")
  _tare_define_program(${pair} subjects ${pair} subject/subject.cc.in
                       tracer ${tracer} collector ${collector})
endfunction()

# For the check that unloads a library which has traced. Its symbols come from the program.
function(_tare_define_unloaded_library library program file)
  set(source "${CMAKE_BINARY_DIR}/generated/conformance/${file}-library.cc")
  _tare_instantiate(conformance/tracers/unloaded_library.cc.in "${source}")
  add_library(${library} MODULE "${source}")
  target_include_directories(${library} PRIVATE "$<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>")
  target_compile_definitions(${library} PRIVATE "$<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>")
  # Those folders are no longer marked SYSTEM, and the program has shown the header's warnings.
  target_compile_options(${library} PRIVATE -w $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  tare_optimize(${library})
  set_target_properties(${library} PROPERTIES PREFIX "" OUTPUT_NAME ${file}
                        LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/conformance>")
  # The library is built after the program, and so after the program's generated headers.
  add_dependencies(${library} ${program})
  add_dependencies(tare_conformance_programs ${library})
  set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON)
  set_property(GLOBAL APPEND PROPERTY tare_conformance_programs ${library})
endfunction()

function(_tare_define_conformance_program kind name)
  _tare_flag_of(flag ${kind})
  string(REGEX REPLACE "([^s])$" "\\1s" suite_folder ${flag})
  _tare_start_program(tare::conformance_${kind})
  _tare_use(${kind} ${name})
  set(file ${flag}-${name})
  # Building conform-FILE gives all that the checks need.
  set(program conform-${file})
  if(kind STREQUAL tracer)
    string(APPEND program .program)
  endif()
  _tare_define_program(${program} conformance ${file} conformance/conformance.cc.in
                       kind ${flag} name ${name})
  if(kind STREQUAL tracer)
    _tare_define_unloaded_library(conform-${file} ${program} ${file})
  endif()
endfunction()
