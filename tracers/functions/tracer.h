// The process's module, in which each function is a source: see stored_form.h.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "tracers/compact/module_base.h"
#include "tracers/functions/environment.h"
#include "tracers/functions/filter.h"

namespace tare::functions {

// It is never destroyed, as threads may run until the process ends.
class Tracer : public compact::ModuleBase {
 public:
  // Throws UsageError.
  explicit Tracer(const Request& request);

  compact::Tables& tables() const noexcept { return *tables_; }

  // The function's code or kLeftOut, which is also put in the map. The function must be running.
  std::uint32_t look_up(std::uintptr_t function) noexcept;
  // Puts this in the map, unless the function's library may be about to go.
  void remember(std::uintptr_t function, std::uint32_t known) noexcept;

  void record(compact::Role role, std::uint32_t code) noexcept {
    append(role, role == compact::Role::kReturn ? code + compact::kReturnCode : code, {});
  }

  // Another library may take the addresses of one that is unloaded, even before dlclose() has
  // returned. So from the first of these calls to the second, the map holds no library's functions.
  void begin_unloading() noexcept;
  void end_unloading() noexcept { --unloading_; }

 private:
  std::uint32_t add_function(const LoadedObject& object, std::uintptr_t offset) noexcept;
  bool add_object(const LoadedObject& object, std::string_view path) noexcept;
  bool add_library(const LoadedObject& library) noexcept;

  LoadedObject program_{};
  Filter filter_;
  std::uint32_t other_code_ = 0;  // That of kOtherFunctions.
  std::atomic<std::uint32_t> unloading_ = 0;
  std::atomic<bool> has_mapped_libraries_ = false;
};

// Null unless the process is being traced.
[[gnu::visibility("hidden")]] extern Tracer* tracer;

}  // namespace tare::functions
