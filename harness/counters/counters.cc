#include "harness/counters/counters.h"

#include <glob.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace tare::counters {
namespace {

int open_counter(const Encoding& encoding) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = encoding.type;
  attributes.config = encoding.config;
  attributes.config1 = encoding.config1;
  attributes.config2 = encoding.config2;
  attributes.exclude_user = encoding.counts_user ? 0 : 1;
  attributes.exclude_kernel = encoding.counts_kernel ? 0 : 1;
  attributes.exclude_hv = 1;
  attributes.inherit = 1;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

// A core PMU is named "cpu", or else lists the CPUs that it serves, as on Arm and hybrid CPUs.
bool machine_has_pmu() {
  glob_t found{};
  const bool any =
      glob("/sys/bus/event_source/devices/{cpu,*/cpus}", GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return any;
}

}  // namespace

std::vector<Encoding> encode_all(std::string_view names) {
  std::vector<Encoding> encodings;
  while (!names.empty()) {
    const std::string name(names.substr(0, names.find(',')));
    names.remove_prefix(std::min(names.size(), name.size() + 1));
    const auto is_repeat = [&](const Encoding& earlier) { return earlier.name == name; };
    if (std::none_of(encodings.begin(), encodings.end(), is_repeat)) {
      encodings.push_back(encode(name));
    }
  }
  return encodings;
}

Counters::Counters(const std::vector<Encoding>& encodings) {
  counters_.reserve(encodings.size());
  for (const Encoding& encoding : encodings) {
    Counter& counter = counters_.emplace_back(Counter{.encoding = encoding});
    counter.descriptor = open_counter(encoding);
    if (counter.descriptor < 0) counter.error = errno;
  }
}

Counters::~Counters() {
  for (const Counter& counter : counters_) {
    if (counter.descriptor >= 0) close(counter.descriptor);
  }
}

void Counters::Counter::read_into(Reading& reading) noexcept {
  if (error != 0) return;
  const ssize_t got = read(descriptor, &reading, sizeof reading);
  if (got != sizeof reading) error = got < 0 ? errno : EIO;
}

void Counters::start() noexcept {
  for (Counter& counter : counters_) counter.read_into(counter.first);
}

void Counters::stop() noexcept {
  for (Counter& counter : counters_) counter.read_into(counter.last);
}

std::vector<Metric> Counters::metrics() const {
  std::vector<Metric> metrics;
  metrics.reserve(counters_.size());
  for (const Counter& counter : counters_) {
    metrics.push_back(counter.error != 0
                          ? not_counted(counter.encoding, counter.error, machine_has_pmu())
                          : counted_between(counter.encoding, counter.first, counter.last));
  }
  return metrics;
}

}  // namespace tare::counters
