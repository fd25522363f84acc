#include "tracers/compact/deadline.h"

#include <algorithm>
#include <array>

#include "tracers/compact/recorder.h"

namespace tare::compact {

Deadline::Deadline(ModuleBase& module, std::string_view name,
                   std::chrono::nanoseconds allowed) noexcept
    : module_(module),
      triggers_(module.enabled() ? module.recorder_->triggers() : nullptr),
      name_(name) {
  if (triggers_ == nullptr) return;
  start_ticks_ = read_moment().ticks;
  due_ticks_ = start_ticks_ + triggers_->ticks_of(allowed);
  watch_ = triggers_->watch(due_ticks_);
}

Deadline::~Deadline() {
  if (triggers_ == nullptr || module_.switches() == 0) return;
  if (watch_ != nullptr) watch_->store(0, std::memory_order_relaxed);
  if (read_moment().ticks <= due_ticks_) return;
  constexpr std::string_view kOverran = " overran its deadline";
  std::array<char, kShortStringBytes> reason;
  const std::size_t size = name_.copy(reason.data(), reason.size() - kOverran.size());
  triggers_->raise(start_ticks_,
                   {reason.data(), size + kOverran.copy(&reason[size], kOverran.size())});
}

}  // namespace tare::compact
