// Parses a document into the collected heap and writes it back, again and again. Each new tree
// replaces the oldest of those retained, so the live size stays level while all of it turns over.
//
// The first text written must hold what the input does, by a reading of both that builds no tree.
// Every later one must equal it byte for byte, and so must each retained tree's after the timing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tare/workload.h"
#include "workloads/json/document.h"
#include "workloads/json/tree.h"
#include "workloads/support/timed_region.h"

namespace tare {

class JsonWorkload {
 public:
  static WorkloadInfo describe();
  explicit JsonWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    ThreadTask caller(plugins);
    json::Writer first(document_.text.size());
    {
      json::TreeBuilder<T, C> builder(caller);
      json::write_tree<C>(caller, builder.parse(document_.text), first);
    }
    const json::Summary written = verify_first(first.text(), caller.thread());
    TimedRegion region(trial, workers_);
    region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
      work(task, index, first.text(), region);
    });
    for (const auto& [name, check] : json::kChecks) trial.add_check(name, written.*check);
  }

 private:
  template <Tracer T, Collector C>
  void work(Task<T, C>& task, std::size_t index, std::string_view expected,
            TimedRegion& region) const {
    const std::uint64_t slots = share_of(retained_, index);
    const std::uint64_t passes = share_of(passes_, index);
    const Root<Array<Ptr<json::Value>>> retained(task, make_array<Ptr<json::Value>>(task, slots));
    json::TreeBuilder<T, C> builder(task);
    json::Writer out(expected.size());
    const auto write_back = [&](json::Value* tree) {
      out.clear();
      json::write_tree<C>(task, tree, out);
      require_same(out.text(), expected, task.thread());
    };

    // From the text without whitespace, so that the time to fill depends on `live` alone.
    // Twice round, which grows the heap to its working size at the default headroom.
    for (std::uint64_t filled = 0; filled < 2 * slots; ++filled) {
      json::Value* tree = builder.parse(expected);
      task.store(retained.get(), (*retained)[filled % slots], tree);
    }
    region.enter(task.thread());
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      json::Value* tree = builder.parse(document_.text);
      if (slots != 0) task.store(retained.get(), (*retained)[pass % slots], tree);
      write_back(tree);
    }
    const json::Summary& summary = document_.summary;
    region.leave(task.thread(), passes, passes * (summary.objects + summary.arrays));
    for (std::uint64_t slot = 0; slot < slots; ++slot) write_back(task.load((*retained)[slot]));
  }

  std::uint64_t share_of(std::uint64_t total, std::size_t worker) const noexcept {
    return total / workers_ + (worker < total % workers_ ? 1 : 0);
  }

  // Both throw CheckFailure, and are safepoints.
  json::Summary verify_first(std::string_view written, MutatorThread& thread) const;
  static void require_same(std::string_view written, std::string_view expected,
                           MutatorThread& thread);

  std::size_t workers_;
  json::Document document_;
  std::uint64_t retained_ = 0;  // Trees, over all workers.
  std::uint64_t passes_ = 0;    // Likewise.
};

}  // namespace tare
