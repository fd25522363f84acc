add_subdirectory(moving)
