#include "tracers/lttng/attribution.h"

namespace tare::lttng {

Attribution::Attribution(Claim last) : tasks_{{last.number, last.task}}, current_(last) {}

void Attribution::add_claim(std::uint32_t number, TaskId previous_task) {
  tasks_[number - 1] = previous_task;
}

void Attribution::add_stray(std::uint64_t ticks, TaskId task) { strays_[ticks] = task; }

void Attribution::start_replay() {
  // The record of claim n survives exactly if the task of claim n - 1 is known.
  while (tasks_.contains(current_.number - 1)) --current_.number;
  current_.task = tasks_.at(current_.number);
}

void Attribution::pass_claim(std::uint32_t number) {
  if (static_cast<std::int32_t>(number - current_.number) > 0) {
    current_ = {number, tasks_.at(number)};
  }
}

TaskId Attribution::task_of_event(std::uint64_t ticks) const {
  const auto stray = strays_.find(ticks);
  return stray == strays_.end() ? current_.task : stray->second;
}

}  // namespace tare::lttng
