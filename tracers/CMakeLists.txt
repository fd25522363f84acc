add_subdirectory(null)
