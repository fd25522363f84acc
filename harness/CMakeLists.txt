add_subdirectory(counters)
add_subdirectory(subject)
