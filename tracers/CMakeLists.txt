add_subdirectory(support)
add_subdirectory(null)
add_subdirectory(text)
add_subdirectory(sinks)
