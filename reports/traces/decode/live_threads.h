// What a trace knows of its threads, and each live thread's last event.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

class LiveThreads {
 public:
  struct LastEvent {
    std::uint64_t utc_ns = 0;
    std::uint64_t ties = 0;  // How many of the task's events have that time, this one included.
    const compact::Source* source = nullptr;
    std::vector<compact::Value> values;  // Their views are not valid.
    std::string bytes;                   // What the values viewed, one after another.

    std::string message() const;
  };

  explicit LiveThreads(std::vector<compact::ThreadInfo> threads);

  // Shows it each of the trace's events once.
  void see(const compact::Record& record);

  // By ID, and with those that have exited.
  std::span<const compact::ThreadInfo> all() const noexcept { return threads_; }
  // The tasks that live threads last ran, or hold open scopes of.
  const std::set<std::uint32_t>& live_tasks() const noexcept { return live_tasks_; }
  // The name of the thread whose own task this is; empty if there is none.
  std::string_view name_of(std::uint32_t task) const;
  // The live thread whose own task this is, or else one that last ran it. It may be null.
  const compact::ThreadInfo* holder_of(std::uint32_t task) const;
  // Null unless a live thread last ran the task, and an event of it is readable.
  const LastEvent* last_event_of(std::uint32_t task) const;
  bool is_entry_of_open_scope(const compact::Record& record) const;

 private:
  std::vector<compact::ThreadInfo> threads_;
  std::set<std::uint32_t> live_tasks_;
  std::unordered_map<std::uint32_t, std::size_t> own_threads_, holders_;  // Indexes, by task.
  std::set<std::pair<std::uint32_t, std::uint64_t>> entries_;  // Open scopes' tasks and times.
  std::unordered_map<std::uint32_t, LastEvent> last_events_;   // By task.
};

}  // namespace tare::decode
