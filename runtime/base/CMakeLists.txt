tare_library(base SOURCES affinity.cc cgroup.cc cpu_list.cc files.cc futex.cc memory.cc messages.cc
                          paths.cc settings.cc strings.cc units.cc
             PUBLIC Threads::Threads PRIVATE fmt::fmt)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES base_test.cc cgroup_test.cc LIBRARIES tare::base)
