add_subdirectory(moving)
add_subdirectory(heap)
add_subdirectory(concurrent)
add_subdirectory(stw)
