#include "harness/counters/events/encoding.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <span>

#include "harness/counters/events/encoders.h"
#include "harness/counters/events/list.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"

namespace tare::counters {
namespace {

constexpr std::string_view kModifierLetters = "ukhHGIDeW";
constexpr std::size_t kLongestNameBytes = 1024;

bool are_modifiers(std::string_view letters) {
  return !letters.empty() && letters.find_first_not_of(kModifierLetters) == std::string_view::npos;
}

void apply_modifiers(std::string_view letters, std::string_view name, Modifiers& modifiers) {
  if (letters.empty()) return;
  if (!are_modifiers(letters)) {
    throw UsageError(fmt::format("counter '{}' cannot have the modifiers '{}'", name, letters),
                     "choose from: u (user), k (kernel), h (hypervisor), H (host), G (guest), "
                     "I (not idle), D (pinned), e (exclusive), W (weak group)");
  }
  const auto has = [&](char letter) { return letters.find(letter) != std::string_view::npos; };
  if (has('u') || has('k') || has('h')) {
    modifiers.user = has('u');
    modifiers.kernel = has('k');
    modifiers.hypervisor = has('h');
  }
  if (has('H') || has('G')) {
    modifiers.host = has('H');
    modifiers.guest = has('G');
  }
  modifiers.idle &= !has('I');
  modifiers.pinned |= has('D');
  modifiers.exclusive |= has('e');
  modifiers.weak |= has('W');
}

Strings all_names(const Host& host) {
  Strings names = libpfm_names();
  for (std::string& name : generic_names()) names.push_back(std::move(name));
  for (const Pmu& pmu : host.pmus) {
    for (const std::string& event : pmu.events()) {
      names.push_back(fmt::format("{}/{}/", pmu.name, event));
    }
  }
  return names;
}

// Returns the counter, and the modifiers' letters that remain to be applied to it.
std::pair<std::optional<Encoding>, std::string> encode_any_form(const std::string& name,
                                                                const Host& host) {
  const std::size_t colon = name.find(':');
  if (name.find('/') < colon) {
    const std::size_t end = name.rfind('/') + 1;
    return {encode_terms(name.substr(0, end), host), name.substr(end + (name[end] == ':' ? 1 : 0))};
  }
  if (auto generic = encode_generic(name.substr(0, colon), host)) {
    return {generic, colon == std::string::npos ? "" : name.substr(colon + 1)};
  }
  const std::size_t last = name.rfind(':');
  const bool modified = last != std::string::npos && are_modifiers(name.substr(last + 1));
  const std::string base = modified ? name.substr(0, last) : name;
  const std::string letters = modified ? name.substr(last + 1) : "";
  if (auto hook = encode_hook(base, host)) return {hook, letters};
  // The whole name first, as a unit mask or one of libpfm4's own modifiers may look like perf's.
  if (auto whole = encode_libpfm(name, host)) return {whole, ""};
  if (auto rest = encode_libpfm(base, host)) return {rest, letters};
  return {encode_tracepoint(base, host), letters};
}

bool happens_only_in_kernel(std::string_view name, const Encoding& counter) {
  if (name.starts_with("kprobe:") || name.starts_with("kretprobe:")) return true;
  if (counter.events.empty()) return false;
  if (counter.events[0].type != PERF_TYPE_TRACEPOINT)
    return is_kernel_only_software_event(counter.events[0]);
  // These tracepoints fire with user space's registers, and so count as its own.
  for (const char* system : {"syscalls:", "user_events:", "uprobes:", "probe_", "sdt_"}) {
    if (name.starts_with(system)) return false;
  }
  return true;
}

// Arm's driver opens any code, and one that the core or its hypervisor lacks reads 0. Of the
// architecture's common events, sysfs lists just those that work, but never SW_INCR or CHAIN.
bool is_missing_arm_event(const KernelEvent& event, const Host& host) {
  constexpr std::uint64_t kChain = 0x1e;
  constexpr std::uint64_t kLastCommon = 0x3f;
  if (event.config == 0 || event.config == kChain || event.config > kLastCommon) return false;
  bool is_missing = false;
  for (const Pmu* core : host.cores()) {
    if (!core->name.starts_with("armv")) continue;
    if (event.type != core->type && event.type != PERF_TYPE_RAW) continue;
    for (const std::string& listed : core->events()) {
      const Strings term = split(kernel_text(core->folder + "/events/" + listed), '=');
      if (parse_decimal_or_hex(term.back()) == event.config) return false;
      is_missing = true;
    }
  }
  return is_missing;
}

Encoding encode_one(const std::string& name, const std::string& group_letters, const Host& host) {
  if (name.size() > kLongestNameBytes) {
    throw UsageError(fmt::format("a counter's name is over {} bytes", kLongestNameBytes));
  }
  auto [counter, letters] = encode_any_form(name, host);
  if (!counter) throw unknown_name("", "counter", name, all_names(host), Suggest::kNearestFew);
  // As in perf, a group's letters add to each member's.
  apply_modifiers(letters + group_letters, name, counter->modifiers);
  if (!counter->modifiers.kernel && happens_only_in_kernel(name, *counter)) {
    counter->events.clear();  // It would open, and read 0.
    counter->unavailable = "it happens only in the kernel, which its modifiers leave out: add k";
  }
  const auto is_missing = [&](const KernelEvent& event) {
    return is_missing_arm_event(event, host);
  };
  if (!counter->events.empty() && std::ranges::all_of(counter->events, is_missing)) {
    counter->events.clear();
    counter->unavailable =
        "this core lacks that event, or a hypervisor filters it: `tare doctor --json` lists those "
        "that it has";
  }
  if (counter->name.empty()) {
    const bool has_place = !letters.empty() || name.ends_with('/') || group_letters.empty();
    counter->name = name + (has_place ? "" : ":") + group_letters;
  }
  return *counter;
}

void require_one_scope(const std::string& item, const Encoding& first, const Encoding& member) {
  if ((first.scope == Encoding::Scope::kSystem) == (member.scope == Encoding::Scope::kSystem) ||
      first.events.empty() || member.events.empty()) {
    return;
  }
  throw UsageError(
      fmt::format("the group {} has counters of the whole system and of the subject", item),
      "put them in separate groups");
}

// The kernel's groups are each of one PMU and one CPU.
bool share_a_kernel_group(const Encoding& left, const Encoding& right) {
  for (const KernelEvent& one : left.events) {
    for (const KernelEvent& other : right.events) {
      if (one.pmu == other.pmu && one.cpu == other.cpu) return true;
    }
  }
  return false;
}

void note_split_group(std::span<Encoding> group) {
  for (Encoding& member : group) {
    Strings apart;
    for (const Encoding& other : group) {
      if (!other.events.empty() && !share_a_kernel_group(member, other)) {
        apart.push_back(other.name);
      }
    }
    if (apart.empty() || member.events.empty()) continue;
    member.add_note(
        fmt::format("not grouped with {}, as they are on different PMUs or CPUs", join(apart)));
  }
}

}  // namespace

std::string join_notes(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "; ") + second;
}

std::optional<std::uint64_t> parse_decimal_or_hex(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return is_hex ? parse_integer(text.substr(2), 16) : parse_integer(text);
}

void add_event_of(const Pmu& pmu, KernelEvent event, const Host& host, Encoding& counter) {
  if (!pmu.system_cpus.empty()) {
    counter.scope = Encoding::Scope::kSystem;
    counter.note = "counts the whole system, not just the subject";
    event.pmu = pmu.name;
    const int only_cpu = event.cpu;
    for (const unsigned cpu : pmu.system_cpus) {
      event.cpu = only_cpu >= 0 ? only_cpu : static_cast<int>(cpu);
      counter.events.push_back(event);
      if (only_cpu >= 0) break;
    }
    return;
  }
  if (pmu.is_core && host.usable_cores() != std::vector{&pmu}) {
    event.pmu = pmu.name;
    counter.scope = Encoding::Scope::kSomeCores;
    counter.note =
        fmt::format("counts only on {} (CPUs {}), and {}", pmu.name, pmu.core_cpus, kNeverScaled);
  }
  counter.events.push_back(std::move(event));
}

std::vector<Encoding> encode_all(std::string_view list, const Host& host) {
  std::vector<Encoding> counters;
  if (list.empty()) return counters;
  Strings items;
  for (const std::string& item : split_list(list)) {
    if (contains(items, item)) continue;
    items.push_back(item);
    const bool grouped = item.starts_with('{');
    const Group group = grouped ? parse_group(item) : Group{{item}};
    const std::size_t first = counters.size();
    for (const std::string& member : group.members) {
      if (counters.size() == kMostCounters) {
        throw UsageError(fmt::format("there are more than {} counters", kMostCounters));
      }
      Encoding counter = encode_one(member, group.modifiers, host);
      counter.group = grouped ? static_cast<unsigned>(items.size()) : 0;
      const std::string name = counter.name;
      for (int copy = 2; std::ranges::count(counters, counter.name, &Encoding::name) > 0; ++copy) {
        counter.name = fmt::format("{}#{}", name, copy);
      }
      counters.push_back(std::move(counter));
      require_one_scope(item, counters[first], counters.back());
    }
    note_split_group(std::span(counters).subspan(first));
  }
  return counters;
}

}  // namespace tare::counters
