// How much history a tracer keeps in its budget. Threads emit numbered events, several budgets'
// worth, and the workload then reads back which of them survive.
#pragma once

#include <optional>
#include <vector>

#include "runtime/base/affinity.h"
#include "runtime/base/cpu_confinement.h"
#include "workloads/retention/turns.h"
#include "workloads/shapes/read_back_check.h"
#include "workloads/shapes/shapes.h"
#include "workloads/support/threads.h"

namespace tare {

namespace retention {

// The index of the first field that is wide enough for an event's number, or the number of fields
// if none is.
constexpr std::size_t number_field(const EventInfo& event) {
  using enum FieldType;
  std::size_t at = 0;
  for (const FieldInfo& field : event.fields) {
    if (field.type == kU32 || field.type == kU64 || field.type == kI32 || field.type == kI64) break;
    ++at;
  }
  return at;
}

}  // namespace retention

class RetentionWorkload {
 public:
  static WorkloadInfo describe();
  explicit RetentionWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    retention::TurnTaking turn_taking(turns_, threads_);
    std::vector<TaskId> tasks(threads_);
    ThreadTask caller(plugins);
    trial.start_timing();
    run_on_threads(plugins, caller, threads_, [&](std::size_t index, Task<T, C>& task) {
      if (pinned_) pin_to_nth_cpu(index);
      tasks[index] = task.id();
      const auto emit_turn = [&](const retention::Turn& turn) {
        shapes::with_event_type(shape_, [&]<Event E>(E /*type*/) {
          for (std::uint32_t number = turn.first_event; number < turn.end_event; ++number) {
            task.emit(numbered<E>(number));
          }
        });
      };
      turn_taking.take_turns(static_cast<std::uint32_t>(index), task.thread(), emit_turn);
    });
    trial.stop_timing(events_, events_);

    std::vector<bool> survives(events_);
    shapes::check_trace(plugins.tracer, config_.settings, events_, [&](const TraceRecord& record) {
      return mark_survivor(record, tasks, survives);
    });
    trial.add_check("checksum", checksum());
    if (T::kPromises.records) report(survives, trial);
  }

 private:
  // The event with this number. One field holds the number, and the others are derived from it.
  template <Event E>
  E numbered(std::uint32_t number) const {
    E event{};
    Random random(config_.seed, number);
    shapes::fill(event, random);
    return event.apply([&](auto... fields) {
      constexpr std::size_t kNumberField = retention::number_field(E::kInfo);
      std::size_t at = 0;
      [[maybe_unused]] const auto or_number = [&]<class Field>(Field field) {
        const bool holds_number = at++ == kNumberField;
        if constexpr (std::integral<Field>)
          return holds_number ? static_cast<Field>(number) : field;
        return field;
      };
      return E{or_number(fields)...};
    });
  }

  // Sets the record's bit in `survives`. Returns whether the record matches an emitted event, in
  // every field and in its task, that has not been seen before.
  bool mark_survivor(const TraceRecord& record, const std::vector<TaskId>& tasks,
                     std::vector<bool>& survives) const;
  std::uint64_t checksum() const;
  void report(const std::vector<bool>& survives, Trial& trial) const;

  WorkloadConfig config_;
  shapes::Shape shape_;
  std::uint32_t threads_;
  bool pinned_;
  std::uint64_t events_per_second_;
  std::uint32_t events_;
  std::vector<retention::Turn> turns_;
  // Pinned threads use no more CPUs than their number. A tracer with a buffer for each CPU would
  // waste the others' shares, so those CPUs are given up before the tracer is made.
  std::optional<CpuConfinement> confinement_;
};

}  // namespace tare
