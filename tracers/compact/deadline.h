// A scope that is a trigger if it takes too long.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "tracers/compact/module_base.h"

namespace tare::compact {

class Triggers;

// Holds no thread's state, so a fiber may move to another thread while it lives.
class [[nodiscard]] Deadline {
 public:
  // `name` must outlive it.
  Deadline(ModuleBase& module, std::string_view name, std::chrono::nanoseconds allowed) noexcept;
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  const ModuleBase& module_;
  Triggers* triggers_;  // Null if the module has none, or is off.
  std::string_view name_;
  std::uint64_t start_ticks_ = 0;
  std::uint64_t due_ticks_ = 0;
  std::atomic<std::uint64_t>* watch_ = nullptr;
};

}  // namespace tare::compact

// Like TARE_SCOPE. If the block takes longer than `allowed`, a std::chrono duration, its events are
// saved when it ends. If it is still open a second after that, what there is by then is saved too.
#define TARE_DEADLINE_SCOPE(module, name, allowed) \
  TARE_DEADLINE_COUNTED(module, name, allowed, __COUNTER__)
#define TARE_DEADLINE_COUNTED(module, name, allowed, counter) \
  TARE_DEADLINE_NUMBERED(module, name, allowed, counter)
#define TARE_DEADLINE_NUMBERED(module, name, allowed, number)                                  \
  auto& tare_module_##number = (module);                                                       \
  const ::tare::compact::Deadline tare_deadline_##number(tare_module_##number, name, allowed); \
  TARE_SCOPE_NUMBERED(tare_module_##number, name, number)
