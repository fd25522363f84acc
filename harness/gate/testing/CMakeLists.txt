set(TARE_OTHER_BENCHMARKS "" CACHE STRING
    "Prefixes with other versions of Google Benchmark, against which the gate is tested too")

add_executable(faulty_benchmark EXCLUDE_FROM_ALL faulty_benchmark.cc)
target_link_libraries(faulty_benchmark PRIVATE benchmark::benchmark)
set(targets faulty_benchmark)
foreach(prefix IN LISTS TARE_OTHER_BENCHMARKS)
  list(LENGTH targets number)
  set(target faulty_benchmark_${number})
  add_executable(${target} EXCLUDE_FROM_ALL faulty_benchmark.cc)
  target_include_directories(${target} SYSTEM PRIVATE "${prefix}/include")
  target_link_libraries(${target} PRIVATE "${prefix}/lib/libbenchmark.so" Threads::Threads)
  # It may need a newer C++ library, which then lies beside it.
  target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
  list(APPEND targets ${target})
endforeach()

add_dependencies(gate_test ${targets})
list(TRANSFORM targets REPLACE ".+" "$<TARGET_FILE:\\0>")
list(JOIN targets "," programs)
target_compile_definitions(gate_test PRIVATE TARE_FAULTY_BENCHMARKS="${programs}")
