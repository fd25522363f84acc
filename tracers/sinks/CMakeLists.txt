find_path(TARE_VALGRIND_INCLUDE_DIR valgrind/valgrind.h REQUIRED)
tare_library(sinks SOURCES *.cc PUBLIC tare::contracts PRIVATE fmt::fmt)
target_include_directories(tare_sinks SYSTEM PRIVATE "${TARE_VALGRIND_INCLUDE_DIR}")

tare_add_probe_sink(NAME off HEADER off_sink.h TYPE tare::OffSink LIBRARIES tare::sinks)
tare_add_probe_sink(NAME count HEADER count_sink.h TYPE tare::CountSink LIBRARIES tare::sinks)
tare_add_probe_sink(NAME trace HEADER trace_sink.h TYPE tare::TraceSink LIBRARIES tare::sinks)
tare_add_probe_sink(NAME bpftrace HEADER bpftrace_sink.h TYPE tare::BpftraceSink
                    LIBRARIES tare::sinks)
tare_add_probe_sink(NAME safepoint HEADER safepoint_sink.h TYPE tare::SafepointSink
                    LIBRARIES tare::sinks)
tare_add_probe_sink(NAME spawns HEADER spawns_sink.h TYPE tare::SpawnsSink LIBRARIES tare::sinks)
tare_add_probe_sink(NAME herd HEADER herd_sink.h TYPE tare::HerdSink LIBRARIES tare::sinks)

tare_test(sinks SANITIZED SOURCES sinks_test.cc LIBRARIES tare::sinks)
if(TARE_TESTS)
  tare_test(bpftrace SOURCES bpftrace_test.cc
            LIBRARIES tare::sinks tare::fibers tare::stw_collector fmt::fmt
                      tare::formats)
  target_compile_options(bpftrace_test PRIVATE -O0)
endif()
