// Parses a document into the collected heap and writes it back, again and again. Each new tree
// replaces the oldest retained one, so the live size stays level while all of it turns over.
//
// The first text written is checked against the input by comparing their summaries, which need no
// tree. Every later text must equal the first byte for byte, including that of each retained tree
// after the timing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tare/workload.h"
#include "workloads/json/document.h"
#include "workloads/json/tree.h"
#include "workloads/support/churn.h"
#include "workloads/support/timed_region.h"

namespace tare {

class JsonWorkload {
 public:
  static WorkloadInfo describe();
  explicit JsonWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  // What the parameters come to, over all workers. A port does the same work.
  struct Amounts {
    std::uint64_t retained, fills, passes, pending_slots, allocations_per_pass;
  };
  Amounts amounts() const noexcept {
    return {retained_, fills_, passes_, pending_slots(), allocations_per_pass()};
  }
  const json::Document& document() const noexcept { return document_; }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Stalls stalls(trial, stall_options_);
    {
      ThreadTask caller(plugins);
      json::Writer first(document_.text.size());
      {
        StallClock untimed;
        json::TreeBuilder<T, C> builder(caller, untimed);
        json::write_tree<C>(caller, untimed, builder.parse(document_.text), first);
      }
      const json::Summary written = verify_first(first.text(), caller.thread());
      TimedRegion region(stalls, workers_);
      region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
        work(task, index, first.text(), stalls.clock(), region);
      });
      for (const auto& [name, check] : json::kChecks) trial.add_check(name, written.*check);
    }
    trial.add_check("allocations", passes_ * allocations_per_pass());
    stalls.report();
  }

 private:
  template <Tracer T, Collector C>
  void work(Task<T, C>& task, std::size_t index, std::string_view expected, StallClock& clock,
            TimedRegion& region) const {
    const std::uint64_t slots = share_of(retained_, workers_, index);
    const std::uint64_t passes = share_of(passes_, workers_, index);
    const Root<Array<Ptr<json::Value>>> retained(task, make_array<Ptr<json::Value>>(task, slots));
    json::TreeBuilder<T, C> builder(task, clock);
    json::Writer out(expected.size());
    const auto parse_into = [&](std::uint64_t turn, std::string_view text) {
      const auto parsing = task.scope("parse");
      json::Value* tree = builder.parse(text);
      if (slots != 0) task.store(retained.get(), (*retained)[turn % slots], tree);
      return tree;
    };
    const auto write_back = [&](json::Value* tree) {
      const auto writing = task.scope("write");
      out.clear();
      json::write_tree<C>(task, clock, tree, out);
      require_same(out.text(), expected, task.thread(), clock);
    };

    {
      // Parses the text without whitespace, so that the time to fill the heap depends on `live`
      // alone.
      const auto phase = task.scope("warm-up");
      for (std::uint64_t turn = 0; turn < fills_ * slots; ++turn) parse_into(turn, expected);
    }
    {
      const auto phase = task.scope("timed");
      region.enter(task.thread());
      clock.tick();
      for (std::uint64_t pass = 0; pass < passes; ++pass) {
        write_back(parse_into(pass, document_.text));
      }
      const std::uint64_t containers = document_.summary.objects + document_.summary.arrays;
      region.leave(task.thread(), passes, passes * (containers + 2 * kEventsPerScope));
    }
    const auto phase = task.scope("verify");
    for (std::uint64_t slot = 0; slot < slots; ++slot) write_back(task.load((*retained)[slot]));
  }

  // The final capacity of the stack of pending values.
  std::uint64_t pending_slots() const noexcept;
  std::uint64_t allocations_per_pass() const noexcept;

  // Both throw CheckFailure, and are safepoints.
  json::Summary verify_first(std::string_view written, MutatorThread& thread) const;
  static void require_same(std::string_view written, std::string_view expected,
                           MutatorThread& thread, StallClock& clock);

  std::size_t workers_;
  StallOptions stall_options_;
  json::Document document_;
  std::uint64_t retained_ = 0;  // Trees, over all workers.
  std::uint64_t passes_ = 0;    // Timed passes, over all workers.
  std::uint64_t fills_ =
      // How many times the warm-up replaces every retained tree, to grow the heap to its working
      // size.
      0;
};

}  // namespace tare
