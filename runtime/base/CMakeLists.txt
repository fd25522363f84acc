tare_library(base
             SOURCES affinity.cc cgroup.cc cpu_list.cc errors.cc files.cc futex.cc kernel_files.cc
                     memory.cc paths.cc process.cc settings.cc strings.cc subreaper.cc units.cc
             PUBLIC Threads::Threads PRIVATE fmt::fmt)
if(TARE_PORTABLE)
  target_compile_definitions(tare_base PUBLIC TARE_PORTABLE)
endif()

tare_test(base SOURCES base_test.cc cgroup_test.cc process_test.cc LIBRARIES tare::base)
