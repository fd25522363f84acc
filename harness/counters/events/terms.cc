// Names of the form PMU/TERM,.../, where a term is perf's word for a field and its value, or for an
// event that sysfs lists. The kernel's sysfs-bus-event_source-devices-{events,format} describe
// them.
#include <fmt/core.h>
#include <linux/perf_event.h>

#include "harness/counters/events/encoders.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::counters {
namespace {

// As in perf, "uncore_imc" and "imc" both mean all of uncore_imc_0, uncore_imc_1...
std::vector<const Pmu*> pmus_called(std::string_view wanted, const Host& host) {
  if (const Pmu* exact = host.find(wanted)) return {exact};
  if (wanted == "cpu") return host.usable_cores();
  std::vector<const Pmu*> found;
  for (const Pmu& pmu : host.pmus) {
    std::string_view family = pmu.name;
    const std::size_t last = family.find_last_not_of("0123456789");
    if (last < family.size() - 1 && family[last] == '_') family = family.substr(0, last);
    if (family == wanted || family == fmt::format("uncore_{}", wanted)) found.push_back(&pmu);
  }
  return found;
}

// Whether some other machine has such a PMU. Its counters are then null here, and no error, so that
// a suite written for that machine still runs.
bool exists_elsewhere(std::string_view pmu) {
  for (const char* family : {"uncore_", "amd_", "cstate_", "arm_", "armv", "ibs_", "intel_"}) {
    if (pmu.starts_with(family)) return true;
  }
  return contains({"cpu", "cpu_core", "cpu_atom", "cpu_lowpower", "power", "power_core", "msr"},
                  pmu);
}

// A counter's name becomes a metric's, so it must not clash with one of tare's own.
void name_counter(const std::string& name, Encoding& counter) {
  bool reserved = name.empty() || name == metrics::kOperations || name.starts_with("events_");
  for (const char* end : {"_ns", "_bytes", "_ratio", "_count", "_per_event", "_per_operation"}) {
    reserved |= name.ends_with(end);
  }
  for (const MetricInfo& family : {metrics::kMutatorCounts, metrics::kCollectorCounts,
                                   metrics::kTracerCounts, metrics::kHardwareCounts}) {
    reserved |= family.matches(name);
  }
  if (reserved) {
    throw UsageError(fmt::format("a counter cannot be named '{}'", name),
                     "tare's own metrics have names of that form: choose another");
  }
  counter.name = name;
}

// Builds one PMU's event, term by term. A later term replaces an earlier one.
class EventBuilder {
 public:
  EventBuilder(const Pmu& pmu, Encoding& counter) : pmu_(pmu), counter_(counter) {}

  void add(const std::string& term) {
    if (contains(pmu_.events(), term)) {
      add_named_event(pmu_.folder + "/events/" + term);
    } else {
      add_field(term);
    }
  }

  KernelEvent finish() const {
    if (unset_.empty()) return event_;
    throw UsageError(fmt::format("this event of {} needs a value for '{}'", pmu_.name, unset_[0]),
                     fmt::format("add ,{}=NUMBER before the last '/'", unset_[0]));
  }

 private:
  void add_named_event(const std::string& path) {
    for (const std::string& term : pieces_of(kernel_text(path), ',')) add_field(term);
    counter_.scale = parse_number(kernel_text(path + ".scale")).value_or(1);
    counter_.is_level = kernel_text(path + ".snapshot") == "1";
    const std::string unit = kernel_text(path + ".unit");
    if (!unit.empty()) counter_.unit = unit;
  }

  void add_field(const std::string& term) {
    const std::size_t equals = term.find('=');
    const std::string key(trim(term.substr(0, equals)));
    const std::string text(equals == std::string::npos ? "1" : trim(term.substr(equals + 1)));
    if (key == "name") return name_counter(text, counter_);
    const std::string format = key == "cpu" ? "" : format_of(key);
    if (text == "?") return unset_.push_back(key);
    std::erase(unset_, key);
    const auto value = parse_decimal_or_hex(text);
    if (!value || (key == "cpu" && *value >= kMostCpus)) {
      throw UsageError(fmt::format("the term '{}' of {} cannot be '{}'", key, pmu_.name, text),
                       "it takes a number, like 32 or 0x20");
    }
    if (key == "cpu") {
      event_.cpu = static_cast<int>(*value);
    } else {
      scatter(*value, format, key);
    }
  }

  // "config:0-7,32-35".
  std::string format_of(const std::string& key) const {
    Strings keys{"config", "config1", "config2"};
    if (contains(keys, key)) return key + ":0-63";
    for (std::string& field : folder_entries(pmu_.folder + "/format")) {
      if (field == key) return kernel_text(pmu_.folder + "/format/" + key);
      keys.push_back(std::move(field));
    }
    for (std::string& event : pmu_.events()) keys.push_back(std::move(event));
    throw unknown_name("", fmt::format("{} event or term", pmu_.name), key, keys,
                       Suggest::kNearestFew);
  }

  // Stores the value's bits in the bits that the format lists, lowest first.
  void scatter(std::uint64_t value, const std::string& format, const std::string& key) {
    const Strings parts = pieces_of(format, ':');
    std::uint64_t* word = nullptr;
    if (parts.size() == 2 && parts[0] == "config") word = &event_.config;
    if (parts.size() == 2 && parts[0] == "config1") word = &event_.config1;
    if (parts.size() == 2 && parts[0] == "config2") word = &event_.config2;
    const auto bits = word != nullptr ? parse_ranges(parts[1], 64) : std::vector<unsigned>{};
    if (bits.empty()) {
      throw UsageError(fmt::format("{}/format/{}: tare can't set '{}'", pmu_.folder, key, format));
    }
    for (const unsigned bit : bits) {
      *word = (*word & ~(std::uint64_t{1} << bit)) | (value & 1) << bit;
      value >>= 1;
    }
    if (value == 0) return;
    throw UsageError(fmt::format("the term '{}' of {} is too large for its {} bits", key, pmu_.name,
                                 bits.size()));
  }

  const Pmu& pmu_;
  Encoding& counter_;
  KernelEvent event_{.type = pmu_.type};
  Strings unset_;  // Terms that sysfs leaves to the user.
};

Encoding absent_pmu(const std::string& pmu, const Strings& terms, const Host& host) {
  if (!exists_elsewhere(pmu)) {
    Strings valid;
    for (const Pmu& known : host.pmus) valid.push_back(known.name);
    throw unknown_name("", "event source", pmu, valid, Suggest::kNearestFew);
  }
  Encoding counter{.is_hardware = true};
  counter.unavailable =
      pmu.starts_with("cpu") && host.cores().empty()
          ? kNoPmu
          : fmt::format("this machine has no event source '{}': see tare doctor", pmu);
  for (const std::string& term : terms) {
    if (term.starts_with("name=")) name_counter(term.substr(5), counter);
  }
  return counter;
}

// A thread's event on one CPU is enabled for all of the thread's time, and runs only while the
// thread is there. To scale it would make up a count for the other CPUs.
void confine_to_cpu(unsigned cpu, const Host& host, Encoding& counter) {
  counter.scope = Encoding::Scope::kSomeCores;
  counter.note = fmt::format("counts only on CPU {}, and {}", cpu, kNeverScaled);
  std::erase_if(counter.events, [&](const KernelEvent& event) {
    return !event.pmu.empty() && !host.find(event.pmu)->serves(cpu);
  });
  if (counter.events.empty())
    counter.unavailable = fmt::format("its PMU doesn't serve CPU {}", cpu);
}

}  // namespace

std::optional<Encoding> encode_terms(std::string_view name, const Host& host) {
  const Strings parts = pieces_of(name, '/');
  if (parts.size() != 3 || parts[1].empty()) return std::nullopt;
  const Strings terms = pieces_of(parts[1], ',');
  const std::vector<const Pmu*> pmus = pmus_called(parts[0], host);
  if (pmus.empty()) return absent_pmu(parts[0], terms, host);

  Encoding counter;
  for (const Pmu* pmu : pmus) {
    const auto generic = pmu->is_core && !contains(pmu->events(), terms[0])
                             ? encode_generic(terms[0], host, pmu)
                             : std::nullopt;
    EventBuilder builder(*pmu, counter);
    if (generic) builder.add(fmt::format("config={}", generic->events[0].config));
    for (std::size_t at = generic ? 1 : 0; at < terms.size(); ++at) builder.add(terms[at]);
    KernelEvent event = builder.finish();
    if (generic) event.type = generic->events[0].type;
    add_event_of(*pmu, event, host, counter);
  }
  const Pmu& first = *pmus.front();
  counter.is_hardware = first.type == PERF_TYPE_RAW || first.type > PERF_TYPE_BREAKPOINT;
  if (first.name == "software") {
    counter.modifiers = encode_generic_event(counter.events.at(0), host).modifiers;
  } else if (!first.is_core) {
    counter.modifiers = kEveryLevel;
  }
  if (pmus.size() > 1 && first.is_core) {
    counter.scope = Encoding::Scope::kThreads;
    counter.note = fmt::format("opened on each of {} kinds of core", pmus.size());
  } else if (pmus.size() > 1) {
    counter.add_note(fmt::format("summed over {} units", pmus.size()));
  }
  if (const int cpu = counter.events.at(0).cpu;
      cpu >= 0 && counter.scope != Encoding::Scope::kSystem) {
    confine_to_cpu(static_cast<unsigned>(cpu), host, counter);
  }
  return counter;
}

}  // namespace tare::counters
