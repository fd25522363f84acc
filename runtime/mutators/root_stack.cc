#include "runtime/mutators/root_stack.h"

#include <cassert>

namespace tare {

RootStack& RootStacks::acquire() {
  const std::lock_guard lock(mutex_);
  if (released_.empty()) released_.push_back(&stacks_.append());
  RootStack& stack = *released_.back();
  released_.pop_back();
  if (++last_task_ == kNoTask) ++last_task_;
  stack.task.store(last_task_, std::memory_order_relaxed);
  stack.machine_stack = {};
  return stack;
}

void RootStacks::release(RootStack& stack) {
  assert(stack.top == &stack.argument && stack.argument.object == nullptr);
  const std::lock_guard lock(mutex_);
  released_.push_back(&stack);
}

}  // namespace tare
