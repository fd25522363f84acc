#include "tracers/functions/environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"

namespace tare::functions {
namespace {

// No function's entry in the dictionary is larger than 64 bytes, and there are 2^16 codes.
constexpr std::uint64_t kDictionaryBytes = 4 * kMiB;

struct Variable {
  std::string_view name;
  std::string_view wanted;
  bool (*read)(std::string_view text, Request& request);  // False if the text is bad.
};

bool read_path(std::string_view text, Request& request) {
  std::string& path = request.options.flight_file = text;
  for (std::size_t at = 0; (at = path.find("%p", at)) != std::string::npos;) {
    path.replace(at, 2, std::to_string(getpid()));
  }
  return true;
}

bool read_size(std::string_view text, std::uint64_t least, std::uint64_t& size) {
  const std::optional<std::uint64_t> bytes = parse_bytes(text);
  size = bytes.value_or(0);
  return bytes && size >= least && size <= 1024 * kGiB;
}

bool read_signal(std::string_view text, Request& request) {
  constexpr std::array<std::pair<std::string_view, int>, 4> kSignals{
      {{"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"HUP", SIGHUP}, {"QUIT", SIGQUIT}}};
  if (text.starts_with("SIG")) text.remove_prefix(3);
  for (const auto& [name, number] : kSignals) {
    if (text == name) request.options.triggers.signal = number;
  }
  return request.options.triggers.signal != 0;
}

constexpr std::array kVariables{
    Variable{"TARE_FLIGHT_FILE", "a path", read_path},
    Variable{"TARE_FLIGHT_BUDGET", "a size from 16KiB to 1TiB, such as 64MiB",
             [](std::string_view text, Request& request) {
               return read_size(text, 16 * kKiB, request.options.budget_bytes);
             }},
    Variable{"TARE_FLIGHT_CLOCK", "fine or coarse",
             [](std::string_view text, Request& request) {
               request.coarse = text == "coarse";
               return request.coarse || text == "fine";
             }},
    Variable{"TARE_FLIGHT_RECODE", "yes or no",
             [](std::string_view text, Request& request) {
               request.options.recode = text == "yes";
               return request.options.recode || text == "no";
             }},
    Variable{"TARE_FLIGHT_SIGNAL", "USR1, USR2, HUP or QUIT", read_signal},
    Variable{"TARE_FLIGHT_SKIP", "globs with commas between them, such as 'std::*,hash_*'",
             [](std::string_view text, Request& request) {
               request.skipped_names = split(text, ',');
               return !contains(request.skipped_names, "");
             }},
    Variable{"TARE_FLIGHT_MIN_SIZE", "a number of bytes of code, such as 100",
             [](std::string_view text, Request& request) {
               return read_size(text, 0, request.least_bytes);
             }},
};

void read_variable(std::string_view name, std::string_view text, Request& request) {
  const auto* const variable = std::ranges::find(kVariables, name, &Variable::name);
  if (variable == kVariables.end()) {
    Strings names;
    for (const Variable& known : kVariables) names.emplace_back(known.name);
    throw unknown_name("", "variable", name, names);
  }
  if (text.empty() || variable->read(text, request)) return;
  throw UsageError(std::string(name) + " cannot be '" + without_controls(text) + "'",
                   "give " + std::string(variable->wanted));
}

}  // namespace

std::optional<Request> read_environment() {
  // Whoever starts a set-user-ID program must not choose a file for it to write.
  const char* const path = secure_getenv("TARE_FLIGHT_FILE");
  if (path == nullptr || *path == 0) return std::nullopt;
  Request request;
  request.options.name = std::string_view(program_invocation_short_name).substr(0, 63);
  request.options.dictionary_bytes = kDictionaryBytes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (!text.starts_with("TARE_FLIGHT_") || equals == std::string_view::npos) continue;
    read_variable(text.substr(0, equals), text.substr(equals + 1), request);
  }
  if (compact::TriggerOptions& triggers = request.options.triggers; triggers.signal != 0) {
    triggers.path = request.options.flight_file + "-window";
    triggers.after = {};  // A budget may hold only milliseconds of calls.
  }
  return request;
}

}  // namespace tare::functions
