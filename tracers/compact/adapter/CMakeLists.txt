tare_library(compact_tracer SOURCES compact_tracer.cc slice_cost.cc
             PUBLIC tare::compact tare::contracts PRIVATE tare::compact_reader)
find_path(TARE_VALGRIND_INCLUDE_DIR valgrind/valgrind.h REQUIRED)
target_include_directories(tare_compact_tracer SYSTEM PRIVATE "${TARE_VALGRIND_INCLUDE_DIR}")

function(add_compact_variant name type)
  tare_add_tracer(NAME ${name} HEADER compact_tracer.h TYPE tare::${type}
                  LIBRARIES tare::compact_tracer)
endfunction()
add_compact_variant(compact CompactTracer)
add_compact_variant(compact-recoded CompactRecodedTracer)
add_compact_variant(compact-coarse CompactCoarseTracer)
add_compact_variant(compact-nt CompactNonTemporalTracer)
add_compact_variant(compact-coarse-nt CompactCoarseNonTemporalTracer)
add_compact_variant(compact-tlv CompactTlvTracer)
