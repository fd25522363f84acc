#include "tracers/sinks/bpftrace_sink.h"

#include <fmt/core.h>
#include <valgrind/valgrind.h>

#include <charconv>
#include <stdexcept>

#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare {
namespace {

// Removes `prefix` and the number after it from `text`.
std::uint64_t take_number_after(std::string_view prefix, std::string_view& text) {
  std::uint64_t number = 0;
  if (text.starts_with(prefix)) {
    const auto [rest, error] = std::from_chars(text.begin() + prefix.size(), text.end(), number);
    if (error == std::errc{}) {
      text = {rest, text.end()};
      return number;
    }
  }
  throw std::runtime_error(
      fmt::format("cannot read bpftrace's output at '{}'", text.substr(0, 40)));
}

}  // namespace

// Counted by thread too: count() keeps a plain counter for each CPU, and a preemptible kernel may
// run another thread between its load and its store.
std::string BpftraceSink::script() const {
  std::string text = "BEGIN { printf(\"Tracing\\n\"); }\n";
  for (std::size_t probe = 0; probe < kProbeNames.size(); ++probe) {
    text += fmt::format(
        "usdt:*:tare:{} {{ if (*uptr((uint8*){}) != 0) {{ @hits[{}, tid] = count(); }} }}\n",
        kProbeNames[probe], static_cast<const void*>(&timing_), probe);
  }
  return text;
}

void BpftraceSink::prepare() {
  if (const std::string why = unavailable(); !why.empty()) throw UsageError(why);
  if (RUNNING_ON_VALGRIND) throw UsageError("bpftrace can't attach to a simulated process");
  tool_.emplace(std::vector<std::string>{"-e", script()});
  tool_->await_attached();
}

void BpftraceSink::start_timing() {
  tool_cpu_ns_ = tool_->cpu_ns();
  timing_ = 1;
}

void BpftraceSink::stop_timing() {
  timing_ = 0;
  tool_cpu_ns_ = tool_->cpu_ns() - tool_cpu_ns_;
}

void BpftraceSink::finish() {
  const std::string output = tool_->finish();
  std::size_t keys = 0;
  for (std::size_t at = 0; (at = output.find("@hits[", at)) != std::string::npos; ++at, ++keys) {
    std::string_view line = std::string_view(output).substr(at);
    const std::uint64_t probe = take_number_after("@hits[", line);
    take_number_after(", ", line);
    counts_.at(probe) += take_number_after("]: ", line);
  }
  if (keys >= Bpftrace::kMostMapKeys) {
    throw std::runtime_error("bpftrace's map is full, so it missed hits: use fewer threads");
  }
}

void BpftraceSink::report(std::vector<Metric>& metrics) const {
  metrics.push_back(hits_metric(counts_));
  Metric cpu = metrics::kBpftraceCpuNs.of(tool_cpu_ns_);
  cpu.note = "the bpftrace process's, on top of cpu_ns, which has its traps and BPF programs";
  metrics.push_back(std::move(cpu));
}

void BpftraceSink::report(std::vector<Series>& series) const {
  series.push_back(hits_series(counts_));
}

}  // namespace tare
