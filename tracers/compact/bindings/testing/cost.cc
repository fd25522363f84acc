// The cost of an event from C and from C++, beside the bare clock, with ratios from the same run.
//
//   cmake --build build --target compact_event_cost
//   build/tracers/compact/bindings/testing/compact_event_cost
//
// Each benchmark takes turns between its loops, so that a noisy machine slows them alike, and
// reports the median of each ratio over the turns.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "tracers/compact/bindings/c_module.h"
#include "tracers/compact/bindings/testing/cost_c.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/trace.h"

namespace tare::compact {
namespace {

using Loop = void(tare_module*, std::uint32_t, const char*, std::size_t);

#define TARE_CXX_LOOP(name, ...)                                                          \
  [[gnu::noinline]] void name(tare_module* handle, std::uint32_t count, const char* text, \
                              std::size_t size) {                                         \
    [[maybe_unused]] Module& module = module_of(handle);                                  \
    TARE_COST_LOOP(__VA_ARGS__)                                                           \
  }

TARE_CXX_LOOP(bare_clock, benchmark::DoNotOptimize(Module::read_clock()))
TARE_CXX_LOOP(cxx_empty, TARE_TRACE(module, "empty"))
TARE_CXX_LOOP(cxx_ints, TARE_TRACE(module, "{} {}", n, ~n))
TARE_CXX_LOOP(cxx_string, TARE_TRACE(module, "{} {} {}", std::uint64_t{n}, ~n, text))
TARE_CXX_LOOP(cxx_view,
              TARE_TRACE(module, "{} {} {}", std::uint64_t{n}, ~n, std::string_view(text, size)))
TARE_CXX_LOOP(cxx_packet, TARE_TRACE(module, "{:x} {:x} {} {} {} {}", TARE_COST_PACKET))
TARE_CXX_LOOP(cxx_packet_on_cpu,
              TARE_TRACE(module.on_cpu(), "{:x} {:x} {} {} {} {}", TARE_COST_PACKET))
TARE_CXX_LOOP(cxx_durations,
              TARE_INFO(module, "{:>8} {:%S}", std::chrono::duration<std::uint32_t>(n),
                        std::chrono::duration<std::uint32_t, std::milli>(~n)))

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// `c` may be null.
void cost(benchmark::State& state, Loop* cxx, Loop* c, std::size_t text_bytes) {
  constexpr std::uint32_t kEvents = 20'000;
  CModule module({});
  const std::string text(text_bytes, 't');
  const auto ns_per_event = [&](Loop* loop) {
    const auto start = std::chrono::steady_clock::now();
    loop(&module, kEvents, text.c_str(), text.size());
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
               .count() /
           kEvents;
  };
  for (int turn = 0; turn < 60; ++turn) ns_per_event(cxx);  // Touches every page.
  std::vector<double> clock_ns;
  std::vector<double> over_clock;
  std::vector<double> over_cxx;
  for ([[maybe_unused]] const auto turn : state) {
    clock_ns.push_back(ns_per_event(bare_clock));
    const double cxx_ns = ns_per_event(cxx);
    over_clock.push_back(cxx_ns / clock_ns.back());
    if (c != nullptr) over_cxx.push_back(ns_per_event(c) / cxx_ns);
  }
  const Reader reader(module);
  if (!reader.totals().damage.empty() || reader.totals().lost_events != 0) {
    return state.SkipWithError("the trace does not read back whole");
  }
  state.counters["clock_ns"] = median_of(clock_ns);
  state.counters["cxx/clock"] = median_of(over_clock);
  if (c != nullptr) state.counters["c/cxx"] = median_of(over_cxx);
}

BENCHMARK_CAPTURE(cost, empty, cxx_empty, c_empty, 0);
BENCHMARK_CAPTURE(cost, ints, cxx_ints, c_ints, 0);
BENCHMARK_CAPTURE(cost, packet, cxx_packet, c_packet, 0);
BENCHMARK_CAPTURE(cost, packet_on_cpu, cxx_packet_on_cpu, c_packet_on_cpu, 0);
BENCHMARK_CAPTURE(cost, durations, cxx_durations, nullptr, 0);
BENCHMARK_CAPTURE(cost, pointer_16, cxx_string, c_string, 16);
BENCHMARK_CAPTURE(cost, view_16, cxx_view, c_sized_string, 16);
BENCHMARK_CAPTURE(cost, view_64, cxx_view, c_sized_string, 64);
BENCHMARK_CAPTURE(cost, view_253, cxx_view, c_sized_string, 253);
BENCHMARK_CAPTURE(cost, view_1000, cxx_view, c_sized_string, 1000);
BENCHMARK_CAPTURE(cost, view_4000, cxx_view, c_sized_string, 4000);

}  // namespace
}  // namespace tare::compact

BENCHMARK_MAIN();
