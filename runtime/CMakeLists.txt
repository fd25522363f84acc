add_subdirectory(base)
add_subdirectory(probes)
add_subdirectory(mutators)
