// The pair of events that TARE_SCOPE makes.
#pragma once

#include <concepts>

#include "tracers/compact/deadline.h"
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
    if (exit_ != nullptr) module_.enter(entry);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // A recorded entry gets its return even if the module has been disabled since. Otherwise the
  // task's later scopes would seem to be nested in this one.
  [[gnu::always_inline]] ~Scope() {
    if (exit_ != nullptr) module_.frozen() ? module_.skip_return() : module_.leave(*exit_);
  }

 private:
  Module& module_;
  Site* exit_;  // Null if the entry was not recorded.
};

}  // namespace tare::compact

// Records an entry now, and a return when the enclosing block is left. The name is a constant,
// such as a literal or __func__, and is kept in the dictionary, so each event takes 4 bytes.
#define TARE_SCOPE(module, name) TARE_SCOPE_COUNTED(module, name, __COUNTER__)
#define TARE_SCOPE_COUNTED(module, name, counter) TARE_SCOPE_NUMBERED(module, name, counter)
#define TARE_SCOPE_NUMBERED(module, name, number)                                                 \
  static_assert(::tare::compact::format_fits(name, {}), "write {{ and }} for braces in a name");  \
  static constinit ::tare::compact::Site tare_entry_##number{__FILE__, __LINE__, name,            \
                                                             ::tare::compact::kScopeEntryName};   \
  static constinit ::tare::compact::Site tare_return_##number{__FILE__, __LINE__, name,           \
                                                              ::tare::compact::kScopeReturnName}; \
  const ::tare::compact::Scope tare_scope_##number((module), tare_entry_##number,                 \
                                                   tare_return_##number)
