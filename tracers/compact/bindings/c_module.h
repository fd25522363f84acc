// A module that C and C++20 can share: its address is also a tare_module*.
#pragma once

#include "tracers/compact/bindings/c_trace.h"
#include "tracers/compact/module.h"

namespace tare::compact {

class CModule : public tare_module, public Module {
 public:
  // Throws UsageError.
  explicit CModule(const Options& options) : tare_module{}, Module(options) {
    on_ = reinterpret_cast<const std::uint8_t*>(&switches());
  }

  // For c_events.cc, which packs payloads itself.
  using Module::append;
};

// The module of a handle, which must not be null.
inline CModule& module_of(tare_module* handle) noexcept { return *static_cast<CModule*>(handle); }
inline const CModule& module_of(const tare_module* handle) noexcept {
  return *static_cast<const CModule*>(handle);
}

}  // namespace tare::compact
