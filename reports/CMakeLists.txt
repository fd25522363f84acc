add_subdirectory(results)
add_subdirectory(stats)
add_subdirectory(table)
add_subdirectory(html)
