tare_library(heap SOURCES allocator.cc bins.cc mark_pool.cc marker.cc page_allocator.cc
                          reservation.cc space.cc sweep.cc verifier.cc
             PUBLIC tare::collector_contract tare::probes)
tare_test(heap SANITIZED SOURCES contract_test.cc stress_test.cc tables_test.cc
          LIBRARIES tare::gc tare::stw_collector)
