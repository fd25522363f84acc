// The probes of the fiber scheduler.
#include "harness/conformance/probes/checks.h"
#include "harness/conformance/probes/streams.h"

namespace tare::conformance::probes {
namespace {

// A letter for each step of a task's life: new, run, start, finish, pause.
char life_step_of(const RecordedHit& hit) {
  if (hit.is(Probe::rt__new__task)) return 'N';
  if (hit.is(Probe::rt__run__task)) return 'r';
  if (hit.is(Probe::rt__start__task)) return 'S';
  if (hit.is(Probe::rt__finish__task)) return 'F';
  return hit.is(Probe::rt__pause__task) ? 'p' : '\0';
}

bool is_whole_life(std::string_view steps) {
  if (!steps.starts_with("NrS")) return false;
  steps.remove_prefix(3);
  while (steps.starts_with("pr")) steps.remove_prefix(2);
  return steps == "Fp";
}

}  // namespace

void task_life_cycle(const Tested& plugin) {
  const Schedule recorded = record_tasks(plugin);
  std::map<std::uint64_t, std::string> lives;
  for (const auto& [task, parent] : recorded.parent_of) lives[task];
  for (const RecordedHit& hit : recorded.stream) {
    const char step = life_step_of(hit);
    if (step != '\0') lives[step == 'N' ? hit.second : hit.first] += step;
  }
  for (const auto& [task, steps] : lives) {
    require(
        is_whole_life(steps),
        "the life of task {} was '{}' (New, run, Start, pause, Finish), which is not NrS(pr)*Fp",
        task, steps);
  }
}

void spawn_names_parent(const Tested& plugin) {
  Schedule recorded = record_tasks(plugin);
  for (const RecordedHit& hit : recorded.stream) {
    if (!hit.is(Probe::rt__new__task)) continue;
    const auto child = recorded.parent_of.find(static_cast<TaskId>(hit.second));
    require(child != recorded.parent_of.end(), "{} names no new task as its child",
            describe(recorded.stream, hit));
    require(child->second == hit.first, "{} should name the parent {}",
            describe(recorded.stream, hit), child->second);
    recorded.parent_of.erase(child);
  }
  require(recorded.parent_of.empty(), "{} tasks were spawned without a hit",
          recorded.parent_of.size());
}

void running_task_is_named(const Tested& plugin) {
  const Schedule recorded = record_tasks(plugin);
  std::map<std::uint32_t, std::uint64_t> running;  // By thread.
  for (const RecordedHit& hit : recorded.stream) {
    const char step = life_step_of(hit);
    if (!hit.is_mark && (step == '\0' || step == 'N')) continue;
    std::uint64_t& task = running[hit.thread];
    require(task == (step == 'r' ? kNoTask : hit.first), "there came {}, while that thread ran {}",
            describe(recorded.stream, hit),
            task == kNoTask ? "no task" : fmt::format("task {}", task));
    task = step == 'p' ? kNoTask : hit.first;
  }
}

void queued_before_taken(const Tested& plugin) {
  const Schedule recorded = record_tasks(plugin);
  std::map<std::uint64_t, bool> is_queued;
  std::map<std::uint32_t, std::uint64_t> worker_of_thread;
  std::map<std::uint64_t, std::uint32_t> thread_of_worker;
  for (const RecordedHit& hit : recorded.stream) {
    const bool inserts = hit.is(Probe::rt__taskq__insert);
    if (!inserts && !hit.is(Probe::rt__taskq__get)) continue;
    require(std::exchange(is_queued[hit.second], inserts) != inserts,
            "there came {}, though the task was {}", describe(recorded.stream, hit),
            inserts ? "queued already" : "never queued");
    require(hit.first < recorded.workers &&
                worker_of_thread.try_emplace(hit.thread, hit.first).first->second == hit.first &&
                thread_of_worker.try_emplace(hit.first, hit.thread).first->second == hit.thread,
            "{} does not name that thread's own worker", describe(recorded.stream, hit));
  }
  require(is_queued.size() == recorded.parent_of.size(), "{} tasks were queued, of {}",
          is_queued.size(), recorded.parent_of.size());
  for (const auto& [task, queued] : is_queued)
    require(!queued, "task {} was left in a queue", task);
}

void wakes_follow_sleeps(const Tested& plugin) {
  const Schedule recorded = record_tasks(plugin);
  std::map<std::uint64_t, bool> is_asleep;  // By worker.
  for (const RecordedHit& hit : recorded.stream) {
    if (hit.is(Probe::rt__sleep__check__sleep)) is_asleep[hit.first] = true;
    if (hit.is(Probe::rt__taskq__get)) is_asleep[hit.first] = false;
    if (!hit.is(Probe::rt__sleep__check__wake)) continue;
    require(std::exchange(is_asleep[hit.first], false) && hit.second == 1,
            "there came {}, and it must name a worker that is asleep, then 1",
            describe(recorded.stream, hit));
  }
}

}  // namespace tare::conformance::probes
