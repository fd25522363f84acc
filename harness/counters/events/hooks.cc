// Events that count how often one place is reached: breakpoints, kprobes, uprobes and tracepoints.
#include <fmt/core.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <bit>

#include "harness/counters/events/encoders.h"
#include "harness/counters/events/symbols.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"

namespace tare::counters {
namespace {

[[noreturn]] void refuse_hook(std::string_view name, std::string_view form) {
  throw UsageError(fmt::format("cannot read the counter '{}'", name),
                   fmt::format("write {}", form));
}

// mem:PLACE[/LENGTH][:ACCESS], with perf's defaults.
Encoding encode_breakpoint(std::string_view name, const Strings& parts, const Host& host) {
  constexpr const char* kForm =
      "mem:ADDRESS or mem:SYMBOL, then perhaps /1, /2, /4 or /8, then "
      "perhaps :r, :w, :rw or :x";
  const Strings place = pieces_of(parts[1], '/');
  if (parts.size() > 3 || place.empty() || place.size() > 2) refuse_hook(name, kForm);
  const std::string access = parts.size() == 3 ? parts[2] : "";
  const auto is_length = [](std::uint64_t bytes) {
    return std::has_single_bit(bytes) && bytes <= 8;
  };
  const std::uint64_t length = place.size() == 2 ? parse_decimal_or_hex(place[1]).value_or(0) : 0;
  const Strings accesses{"", "r", "w", "rw", "x"};  // Their indices are HW_BREAKPOINT_*.
  const auto type = static_cast<std::uint32_t>(std::find(accesses.begin(), accesses.end(), access) -
                                               accesses.begin());
  if (type == accesses.size() || (place.size() == 2 && !is_length(length)))
    refuse_hook(name, kForm);

  std::vector<Symbol> symbols;
  if (const auto address = parse_decimal_or_hex(place[0])) {
    symbols.push_back({.address = *address});
  } else if (!host.program.empty()) {
    symbols = find_symbol(host.program, place[0]);
    for (Symbol& symbol : symbols) symbol.address += own_load_bias();
  }
  Encoding counter;
  for (const Symbol& symbol : symbols) {
    KernelEvent event{.type = PERF_TYPE_BREAKPOINT, .config1 = symbol.address};
    event.breakpoint_type = symbol.is_function ? HW_BREAKPOINT_X : HW_BREAKPOINT_RW;
    if (type != 0) event.breakpoint_type = type;
    event.config2 = is_length(symbol.size_bytes) ? symbol.size_bytes : 4;
    if (event.breakpoint_type == HW_BREAKPOINT_X) event.config2 = sizeof(long);
    if (length != 0) event.config2 = length;
    counter.events.push_back(event);
  }
  return counter;
}

Encoding probe_counter(const char* source, bool on_return, const std::string& probed,
                       const std::vector<std::uint64_t>& offsets, const Host& host) {
  Encoding counter{.modifiers = kEveryLevel};
  if (host.find(source) == nullptr) {
    counter.unavailable = fmt::format("this kernel was built without {}s", source);
    return counter;
  }
  const std::string terms = fmt::format("{}/retprobe={:d}/", source, on_return);
  KernelEvent event = encode_terms(terms, host)->events.at(0);
  event.probed = probed;
  for (const std::uint64_t offset : offsets) {
    event.config2 = offset;
    counter.events.push_back(event);
  }
  return counter;
}

// Each line of kallsyms is "ADDRESS TYPE NAME", then for a module's symbol a tab and its name.
void require_kernel_function(const std::string& name, const Host& host) {
  const std::string symbols = kernel_text(host.root + "/proc/kallsyms") + '\n';
  if (symbols.size() == 1 || symbols.find(fmt::format(" {}\n", name)) != std::string::npos ||
      symbols.find(fmt::format(" {}\t", name)) != std::string::npos) {
    return;
  }
  Strings functions;
  for (const std::string& line : pieces_of(symbols, '\n')) {
    const Strings fields = pieces_of(line.substr(0, line.find('\t')), ' ');
    if (fields.size() == 3 && fields[1].find_first_of("tTwW") == 0) functions.push_back(fields[2]);
  }
  throw unknown_name("", "kernel function", name, functions, Suggest::kNearestFew);
}

Encoding encode_kprobe(std::string_view name, const Strings& parts, const Host& host) {
  const Strings place = pieces_of(parts[1], '+');
  const auto offset = place.size() == 2 ? parse_decimal_or_hex(place[1]) : 0;
  if (parts.size() != 2 || place.empty() || place.size() > 2 || !offset) {
    refuse_hook(name, "kprobe:FUNCTION, kprobe:FUNCTION+OFFSET or kretprobe:FUNCTION");
  }
  if (host.find("kprobe") != nullptr) require_kernel_function(place[0], host);
  return probe_counter("kprobe", parts[0] == "kretprobe", place[0], {*offset}, host);
}

Encoding encode_uprobe(std::string_view name, const Strings& parts, const Host& host) {
  if (parts.size() != 3 || parts[1].empty()) {
    refuse_hook(name, "uprobe:FILE:FUNCTION or uprobe:FILE:OFFSET; the FILE 'self' is the subject");
  }
  const std::string& path = parts[1] == "self" ? host.program : parts[1];
  std::vector<std::uint64_t> offsets;
  if (const auto offset = parse_decimal_or_hex(parts[2])) {
    offsets.push_back(*offset);
  } else if (!path.empty()) {
    for (const Symbol& symbol : find_symbol(path, parts[2])) {
      if (symbol.is_function) offsets.push_back(symbol.file_offset);
    }
    if (offsets.empty()) throw UsageError(fmt::format("{}: '{}' is no function", path, parts[2]));
  }
  return probe_counter("uprobe", parts[0] == "uretprobe", path, offsets, host);
}

}  // namespace

std::optional<Encoding> encode_hook(std::string_view name, const Host& host) {
  const Strings parts = pieces_of(name, ':');
  if (parts.size() < 2) return std::nullopt;
  if (parts[0] == "mem") return encode_breakpoint(name, parts, host);
  if (parts[0] == "kprobe" || parts[0] == "kretprobe") return encode_kprobe(name, parts, host);
  if (parts[0] == "uprobe" || parts[0] == "uretprobe") return encode_uprobe(name, parts, host);
  return std::nullopt;
}

std::optional<Encoding> encode_tracepoint(std::string_view name, const Host& host) {
  const Strings parts = pieces_of(name, ':');
  const auto is_word = [](const std::string& part, std::string_view also) {
    const std::string letters = fmt::format("abcdefghijklmnopqrstuvwxyz0123456789_-{}", also);
    return !part.empty() && part.find_first_not_of(letters) == std::string::npos;
  };
  if (parts.size() != 2 || !is_word(parts[0], "") ||
      !is_word(parts[1], "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    return std::nullopt;
  }
  Encoding counter{.modifiers = kEveryLevel};
  const std::string folder = host.tracepoints_folder();
  const bool is_system = !folder.empty() && !folder_entries(folder + "/" + parts[0]).empty();
  // An event of libpfm4's with a wrong unit mask is no tracepoint.
  if (!is_system && is_libpfm_event(parts[0])) return std::nullopt;
  if (!folder.empty()) {
    const std::string own = fmt::format("{}/{}/{}", folder, parts[0], parts[1]);
    if (folder_entries(own).empty()) {
      Strings valid = libpfm_names();  // EVENT:UNIT_MASK has the same form.
      for (const std::string& system : folder_entries(folder)) {
        for (const std::string& event : folder_entries(fmt::format("{}/{}", folder, system))) {
          if (event == "enable" || event == "filter") continue;
          valid.push_back(fmt::format("{}:{}", system, event));
        }
      }
      throw unknown_name("", "counter", name, valid, Suggest::kNearestFew);
    }
    if (const auto id = number_in_file(own + "/id")) {
      counter.events.push_back({PERF_TYPE_TRACEPOINT, *id});
      return counter;
    }
  }
  counter.unavailable =
      fmt::format("tracefs can't be read, so the name is unchecked: {}", kTracefsFix);
  return counter;
}

}  // namespace tare::counters
