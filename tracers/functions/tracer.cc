#include "tracers/functions/tracer.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <cstring>
#include <new>

#include "tracers/compact/dictionary.h"
#include "tracers/functions/slow_path.h"
#include "tracers/functions/stored_form.h"

namespace tare::functions {
namespace {

constexpr std::size_t kLongestBuildIdBytes = 64;

}  // namespace

constinit FunctionMap function_map{};

Tracer::Tracer(const Request& request)
    : ModuleBase(request.options, {.coarse = request.coarse, .layout = compact::Layout::kCalls}),
      filter_(request.skipped_names, request.least_bytes) {
  for_each_object([&](const LoadedObject& object) {
    if (program_.name == nullptr) program_ = {"", object.bias, object.segments};
  });
  std::array<char, PATH_MAX> path{};
  const bool has_path = readlink("/proc/self/exe", path.data(), path.size() - 1) > 0;
  add_object(program_, has_path ? path.data() : program_invocation_name);
  other_code_ = add_source({.format = kOtherFunctions, .name = compact::kScopeEntryName}, {});
}

std::uint32_t Tracer::look_up(std::uintptr_t function) noexcept {
  const std::optional<LoadedObject> object =
      program_.holds(function) ? program_ : library_at(function);
  const std::uint32_t known = object ? add_function(*object, function - object->bias) : other_code_;
  remember(function, known);
  return known;
}

// Both this and begin_unloading() change the count. So either this sees that one has begun, or it
// sees the entry.
void Tracer::remember(std::uintptr_t function, std::uint32_t known) noexcept {
  if (program_.holds(function)) return function_map.set(function, known);
  if (unloading_ != 0) return;
  has_mapped_libraries_ = true;
  function_map.set(function, known);
  if (unloading_.fetch_add(0) != 0) function_map.keep_only(program_.start(), program_.end());
}

void Tracer::begin_unloading() noexcept {
  ++unloading_;
  if (has_mapped_libraries_) function_map.keep_only(program_.start(), program_.end());
}

std::uint32_t Tracer::add_function(const LoadedObject& object, std::uintptr_t offset) noexcept {
  try {
    if (filter_.leaves_out(object, offset)) return kLeftOut;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the function is traced.
  }
  if (!object.is_program() && !add_library(object)) return other_code_;
  std::array<char, 18> text{};
  char* const digits = text.data() + kAddressPrefix.copy(text.data(), text.size());
  const char* const end = std::to_chars(digits, text.data() + text.size(), offset, 16).ptr;
  const std::uint16_t code = add_source(
      {.line = object.key(), .format = {text.data(), end}, .name = compact::kScopeEntryName}, {});
  return code != compact::kRefusedId ? code : other_code_;
}

bool Tracer::add_object(const LoadedObject& object, std::string_view path) noexcept {
  const std::span id = object.build_id();
  std::array<char, 2 * kLongestBuildIdBytes> text{};
  const char* const end = put_hex(text.data(), id.first(std::min(id.size(), kLongestBuildIdBytes)));
  return add_source({.file = path,
                     .line = object.key(),
                     .format = {text.data(), end},
                     .name = kObjectName},
                    {}) != compact::kRefusedId;
}

bool Tracer::add_library(const LoadedObject& library) noexcept {
  const std::string_view name = library.name;
  std::array<char, 1024> path;  // Less than PATH_MAX, as this may be a signal handler's stack.
  if (name.starts_with('/') || name.size() + 1 >= path.size() ||
      getcwd(path.data(), path.size() - name.size()) == nullptr) {
    return add_object(library, name);
  }
  std::size_t size = std::strlen(path.data());
  path[size++] = '/';
  size += name.copy(&path[size], name.size());
  return add_object(library, {path.data(), size});
}

}  // namespace tare::functions
