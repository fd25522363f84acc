// A Google Benchmark program with a fault of each kind that a gate could miss. They are switched on
// by the variable FAULTY. Its times are stated, not measured, so no test depends on the machine.
#include <benchmark/benchmark.h>
#include <sys/personality.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <list>

namespace {

constexpr double kCallS = 50e-6;
const bool is_faulty = std::getenv("FAULTY") != nullptr;
[[maybe_unused]] const int banner_length = std::printf("a banner\nseed %d\n", getpid());

void calls_of(benchmark::State& state, double seconds) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

void steady(benchmark::State& state) { calls_of(state, kCallS); }
// It also takes more instructions than steady() does.
void slower(benchmark::State& state) {
  while (state.KeepRunning()) {
    for (int step = 0; step < 100; ++step) benchmark::DoNotOptimize(step);
    state.SetIterationTime(is_faulty ? 3 * kCallS : kCallS);
  }
}

// The flush comes every 0.9 s.
void flushes(benchmark::State& state) {
  for (long calls = 1; state.KeepRunning(); ++calls) {
    state.SetIterationTime(is_faulty && calls % 15'000 == 0 ? 0.15 : kCallS);
  }
}

void keep_memory(benchmark::State& state, bool keeps, double seconds) {
  static std::list<std::array<char, 1000>> kept;
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(kept.emplace_back());
    if (!keeps) kept.clear();
    state.SetIterationTime(seconds);
  }
}

void leaks(benchmark::State& state) { keep_memory(state, is_faulty, kCallS); }
// It leaks under 1.5 MiB in a long process, which is less than tare's own size.
void leaks_slowly(benchmark::State& state) { keep_memory(state, is_faulty, 1e-3); }
void grows_faster(benchmark::State& state) {
  keep_memory(state, true, is_faulty ? kCallS / 3 : kCallS);
}

// Its count outlives each repetition.
void flushes_ever_after(benchmark::State& state) {
  static long calls = 0;
  while (state.KeepRunning())
    state.SetIterationTime(is_faulty && ++calls % 15'000 == 0 ? 0.15 : kCallS);
}

void fills_a_pool(benchmark::State& state) {
  static std::list<std::array<char, 1 << 20>> pool;
  while (state.KeepRunning()) {
    if (pool.size() < (is_faulty ? 12U : 4U)) benchmark::DoNotOptimize(pool.emplace_back());
    state.SetIterationTime(kCallS);
  }
}

// Stands for a build that one fixed layout happens to slow.
void unlucky_layout(benchmark::State& state) {
  const bool is_fixed = (personality(0xffffffff) & ADDR_NO_RANDOMIZE) != 0;
  calls_of(state, is_faulty && is_fixed ? 2 * kCallS : kCallS);
}

void long_set_up(benchmark::State& state) {
  while (state.KeepRunning()) {
    usleep(1000);
    state.SetIterationTime(is_faulty ? 3e-8 : 1e-8);
  }
}

BENCHMARK(steady)->Name("twin")->UseManualTime();
BENCHMARK(slower)->Name("twin")->UseManualTime();
BENCHMARK(slower)->Name("threaded")->UseManualTime()->Threads(4);
BENCHMARK(flushes)->UseManualTime();
BENCHMARK(flushes)->UseManualTime()->Repetitions(20);
BENCHMARK(flushes)->UseManualTime()->ArgName("iterations")->Arg(5);
BENCHMARK(flushes_ever_after)->UseManualTime()->MinTime(0.1);
BENCHMARK(leaks)->UseManualTime();
BENCHMARK(leaks_slowly)->UseManualTime();
BENCHMARK(fills_a_pool)->UseManualTime();
BENCHMARK(grows_faster)->UseManualTime();
BENCHMARK(grows_faster)->UseManualTime()->MinTime(0.1);
BENCHMARK(grows_faster)->UseManualTime()->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(unlucky_layout)->UseManualTime();
BENCHMARK(long_set_up)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
