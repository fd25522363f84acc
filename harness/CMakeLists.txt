add_subdirectory(counters)
add_subdirectory(subject)
add_subdirectory(runner)
add_subdirectory(cli)
