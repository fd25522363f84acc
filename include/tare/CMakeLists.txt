# The collector contract alone, which needs no generated code.
tare_library(collector_contract PUBLIC tare::mutators)
if(NOT TARE_HARNESS)
  return()
endif()

set(catalogue_header "${PROJECT_BINARY_DIR}/generated/tare/catalogue.h")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated/tare")
add_custom_command(OUTPUT "${catalogue_header}"
                   COMMAND tare-catalogue "${CMAKE_CURRENT_SOURCE_DIR}/events.toml" "${catalogue_header}"
                   DEPENDS tare-catalogue events.toml VERBATIM)
add_custom_target(catalogue ALL DEPENDS "${catalogue_header}")

tare_library(contracts PUBLIC tare::collector_contract tare::probes)
target_include_directories(tare_contracts INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>")
add_dependencies(tare_contracts catalogue)
