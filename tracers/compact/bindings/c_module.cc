// The functions of c_trace.h that manage a module.
#include "tracers/compact/bindings/c_module.h"

#include <cerrno>
#include <cstdio>
#include <exception>

#include "runtime/base/errors.h"

namespace tare::compact {
namespace {

static_assert(TARE_LEVEL_NONE == static_cast<int>(Level::kNone));
static_assert(TARE_LEAST_SWITCHES_(TARE_LEVEL_TRACE) == Module::least_switches(Level::kTrace) &&
              TARE_LEAST_SWITCHES_(TARE_LEVEL_NONE) == Module::least_switches(Level::kNone));
static_assert(sizeof(tare_client::name_) == kMaxClientNameBytes + 2);

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

Options options_from(const tare_options& options) {
  return {.name = or_empty(options.name),
          .budget_bytes = options.budget_bytes,
          .flight_file = or_empty(options.flight_file),
          .dictionary_bytes = options.dictionary_bytes,
          .enabled = options.enabled,
          .kept_files = options.kept_files,
          .level = static_cast<Level>(options.level),
          .recode = options.recode,
          .triggers = {.path = or_empty(options.triggers.path),
                       .before = std::chrono::nanoseconds(options.triggers.before_ns),
                       .after = std::chrono::nanoseconds(options.triggers.after_ns),
                       .interval = std::chrono::nanoseconds(options.triggers.interval_ns),
                       .signal = options.triggers.signal}};
}

void report_failure(tare_error* error, const char* cause, const char* fix) {
  if (error == nullptr) return;
  std::snprintf(error->message, sizeof error->message, "%s%s%s", cause, *fix != 0 ? "; " : "", fix);
}

int dump_to(const tare_module* module, auto place) {
  if (module == nullptr) return EINVAL;
  return module_of(module).dump(place) ? 0 : errno;
}

}  // namespace
}  // namespace tare::compact

using tare::compact::module_of;

tare_options tare_default_options() {
  const tare::compact::Options options;
  return {.budget_bytes = options.budget_bytes,
          .dictionary_bytes = options.dictionary_bytes,
          .enabled = options.enabled,
          .kept_files = options.kept_files,
          .level = static_cast<tare_level>(options.level),
          .recode = options.recode,
          .triggers = {.before_ns = options.triggers.before.count(),
                       .after_ns = options.triggers.after.count(),
                       .interval_ns = options.triggers.interval.count(),
                       .signal = options.triggers.signal}};
}

tare_module* tare_module_create(const tare_options* options, tare_error* error) {
  try {
    return new tare::compact::CModule(
        tare::compact::options_from(options != nullptr ? *options : tare_default_options()));
  } catch (const tare::UsageError& failure) {
    tare::compact::report_failure(error, failure.what(), failure.fix().c_str());
  } catch (const std::exception& failure) {
    tare::compact::report_failure(error, failure.what(), "");
  }
  return nullptr;
}

void tare_module_destroy(tare_module* module) {
  delete static_cast<tare::compact::CModule*>(module);
}

tare_client tare_module_client(tare_module* module, const char* name) {
  tare_client client{};
  if (module == nullptr || name == nullptr) return client;
  try {
    client.id = module_of(module).client(name).id();
  } catch (const std::bad_alloc&) {  // Only a client that has no number allocates.
    client.id = tare::compact::kUnnumberedClient;
  }
  if (client.id == tare::compact::kUnnumberedClient) {
    std::string_view(name).copy(client.name_, sizeof client.name_ - 1);
  }
  return client;
}

void tare_set_task(uint32_t task) { tare::compact::set_task(task); }

void tare_set_enabled(tare_module* module, bool on) {
  if (module != nullptr) module_of(module).set_enabled(on);
}

void tare_set_level(tare_module* module, tare_level level) {
  if (module != nullptr) module_of(module).set_level(static_cast<tare::compact::Level>(level));
}

tare_level tare_get_level(const tare_module* module) {
  return module != nullptr ? static_cast<tare_level>(module_of(module).level()) : TARE_LEVEL_NONE;
}

void tare_freeze(tare_module* module) {
  if (module != nullptr) module_of(module).freeze();
}

void tare_thaw(tare_module* module) {
  if (module != nullptr) module_of(module).thaw();
}

bool tare_frozen(const tare_module* module) {
  return module != nullptr && module_of(module).frozen();
}

int tare_dump(const tare_module* module, const char* path) {
  return path != nullptr ? tare::compact::dump_to(module, path) : EINVAL;
}

int tare_dump_fd(const tare_module* module, int fd) { return tare::compact::dump_to(module, fd); }

bool tare_trigger(tare_module* module, const char* reason) {
  return module != nullptr && module_of(module).trigger(tare::compact::or_empty(reason));
}
