// `compact`, with the fault `slow-tracer` or `dropped-events`.
#pragma once

#include <atomic>

#include "harness/gate/testing/faults/fault.h"
#include "tracers/compact/adapter/compact_tracer.h"

namespace tare::faults {

class FaultyTracer : public CompactTracer {
 public:
  using CompactTracer::CompactTracer;

  // It reports the events that it drops, so no workload's check fails.
  class Writer {
   public:
    Writer(CompactTracer::Writer real, std::atomic<std::uint64_t>& all_dropped)
        : real_(real), all_dropped_(all_dropped) {}
    Writer(const Writer&) = delete;
    ~Writer() { all_dropped_ += dropped_; }

    void switch_task(TaskId task) noexcept { real_.switch_task(task); }
    template <Event E>
    [[gnu::always_inline]] void emit(const E& event) noexcept {
      if (admits()) real_.emit(event);
    }
    template <Event E>
    [[gnu::always_inline]] void emit_on_cpu(const E& event) noexcept {
      if (admits()) real_.emit_on_cpu(event);
    }
    template <Event E>
    void emit_for_client(std::uint32_t client, const E& event) noexcept {
      if (admits()) real_.emit_for_client(client, event);
    }

   private:
    [[gnu::always_inline]] bool admits() noexcept {
      slowdown_.step();
      if (!drops_) return true;
      is_turn_to_drop_ = !is_turn_to_drop_;
      dropped_ += is_turn_to_drop_ ? 1 : 0;
      return !is_turn_to_drop_;
    }

    CompactTracer::Writer real_;
    std::atomic<std::uint64_t>& all_dropped_;
    Slowdown slowdown_{has_fault("slow-tracer")};
    const bool drops_ = has_fault("dropped-events");
    bool is_turn_to_drop_ = false;
    std::uint64_t dropped_ = 0;
  };

  Writer attach_thread() { return {CompactTracer::attach_thread(), dropped_}; }

  TraceTotals read_back(TraceVisitor visit) {
    TraceTotals totals = CompactTracer::read_back(visit);
    totals.lost_events += dropped_;
    return totals;
  }

 private:
  std::atomic<std::uint64_t> dropped_{0};
};

}  // namespace tare::faults
