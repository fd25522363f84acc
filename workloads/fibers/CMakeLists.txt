find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)

tare_library(fibers
             SOURCES channel_core.cc context.cc descriptor.cc fiber_core.cc idle_workers.cc
                     loopback.cc poller.cc run_queue.cc runner.cc scheduler.cc select.cc
                     stack_pool.cc timers.cc wait_group.cc worker.cc
             PUBLIC tare::workload_support PRIVATE Boost::context)

tare_test(fibers SANITIZED
          SOURCES channel_test.cc poller_test.cc scheduler_test.cc stack_pool_test.cc stress_test.cc
          LIBRARIES tare::fibers tare::gc tare::workload_testing)
