# Built only by ci/measure-gate, with -DTARE_GATE_FAULTS=ON.
tare_add_tracer(NAME faulty HEADER faulty_tracer.h TYPE tare::faults::FaultyTracer TEST_ONLY
                LIBRARIES tare::compact_tracer)
# Every Pause is made and ended through these two symbols, whoever's it is.
set(begin_pause _ZN4tare5PauseC1ERNS_11CoordinatorESt17basic_string_viewIcSt11char_traitsIcEENS0_5PlaceE)
set(end_pause _ZN4tare5PauseD1Ev)
add_library(tare_long_pauses OBJECT long_pauses.cc)
target_link_libraries(tare_long_pauses PUBLIC tare::gc)
target_compile_definitions(tare_long_pauses PRIVATE BEGIN_PAUSE="${begin_pause}"
                           END_PAUSE="${end_pause}")
target_link_options(tare_long_pauses INTERFACE "LINKER:--wrap=${begin_pause},--wrap=${end_pause}")
tare_add_collector(NAME faulty HEADER faulty_collector.h TYPE tare::faults::FaultyCollector TEST_ONLY
                   LIBRARIES tare_long_pauses "$<TARGET_OBJECTS:tare_long_pauses>")
tare_add_subject(TRACER faulty COLLECTOR faulty)
tare_add_subject(TRACER null COLLECTOR faulty)
