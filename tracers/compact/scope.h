// The pair of events that TARE_SCOPE makes.
#pragma once

#include <concepts>

#include "tracers/compact/module_base.h"

namespace tare::compact {

// Holds no thread's state, so a fiber may move to another thread between the two events.
template <class Module>
class [[nodiscard]] Scope {
  static_assert(std::derived_from<Module, ModuleBase>,
                "a scope belongs to a task, which may change CPU inside it: leave out on_cpu()");

 public:
  [[gnu::always_inline]] Scope(Module& module, Site& entry, Site& exit) noexcept
      : module_(module), exit_(module.enabled() ? &exit : nullptr) {
    if (exit_ != nullptr) module_.emit(entry);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // A recorded entry gets its return even if the module has been disabled since. Otherwise the
  // task's later scopes would seem to be nested in this one.
  [[gnu::always_inline]] ~Scope() {
    if (exit_ != nullptr && !module_.frozen()) module_.emit(*exit_);
  }

 private:
  Module& module_;
  Site* exit_;  // Null if the entry was not recorded.
};

}  // namespace tare::compact
