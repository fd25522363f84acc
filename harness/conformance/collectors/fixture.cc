#include "harness/conformance/collectors/fixture.h"

#include <unistd.h>

#include "harness/conformance/collectors/objects.h"
#include "runtime/base/memory.h"
#include "runtime/base/run_threads.h"

namespace tare::conformance::collectors {

void Fixture::run_fibers(FunctionRef<void(AnyFiber&)> body) {
  NullTracer tracer({});
  fibers::run_fibers(Plugins<NullTracer, AnyCollector>{tracer, collector, world}, {}, body);
}

void Fixture::on_threads(AnyHeap& heap, std::uint32_t count,
                         FunctionRef<void(AnyHeap&, std::uint32_t)> body) {
  const BlockingRegion waiting(heap.thread());
  run_threads(count, [&](std::uint32_t index) {
    AnyThread own(world, collector);
    body(own, index);
  });
}

void Fixture::provoke_collection(AnyHeap& heap) {
  const std::uint64_t most_bytes =
      plugin.promised.reclaims && !collects_only_on_request ? 256 * kMiB : kMiB;
  const std::size_t pauses = world.pauses().size();
  for (std::uint64_t bytes = 0; bytes < most_bytes && world.pauses().size() == pauses;
       bytes += 64 * kKiB) {
    for (int count = 0; count < 256; ++count) make_junk(heap, 248);
  }
  if (world.pauses().size() == pauses) collects_only_on_request = true;
}

void Fixture::collect_and_overwrite(AnyHeap& heap) {
  provoke_collection(heap);
  overwrite_freed(heap);
  heap.collect();
  overwrite_freed(heap);
}

std::uint64_t Fixture::settled_bytes(AnyHeap& heap) {
  heap.collect();
  heap.collect();
  return collector.usage().used_bytes;
}

bool wait_patiently(FunctionRef<bool()> done) {
  for (int sleeps = 0; sleeps < 3000; ++sleeps) {
    if (done()) return true;
    usleep(1000);
  }
  return done();
}

void skip_without_memory(std::uint64_t bytes) {
  const std::uint64_t available = available_memory_bytes().value_or(bytes);
  if (available >= bytes) return;
  skip(fmt::format("it may need {} of memory, and the machine has {} left", format_bytes(bytes),
                   format_bytes(available)));
}

}  // namespace tare::conformance::collectors
