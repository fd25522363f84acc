// The Google Benchmark program that `tare calibrate` gates against itself. It chases pointers round
// one random cycle, a cache line a step, so every load waits for the last and misses the L2 cache
// and mostly the TLB. Its speed depends on where its pages land and on what else uses the memory
// system, which makes it hard to gate.
//
//   --extra-work=PERCENT   that many more loads in an iteration: a real slowdown of a known size
//   --working-set=SIZE     a power of two (default: 16MiB)
#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "runtime/base/units.h"

namespace {

constexpr double kLoadsPerIteration = 1000;
constexpr double kMostExtraPercent = 1000;

struct alignas(64) Line {
  const Line* next;
};

// Modulo a power of two, this congruential generator visits every line before it repeats. Unlike a
// shuffle it is written in one sequential pass, which keeps a process short.
const Line* make_cycle(std::uint64_t lines) {
  void* memory = mmap(nullptr, lines * sizeof(Line), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto* cycle = static_cast<Line*>(memory);
  for (std::uint64_t at = 0; at < lines; ++at) {
    cycle[at].next = &cycle[(at * 6364136223846793005 + 1442695040888963407) & (lines - 1)];
  }
  return cycle;
}

const Line* position = nullptr;
std::uint64_t loads = 0;

void chase(benchmark::State& state) {
  const Line* line = position;
  while (state.KeepRunning()) {
    for (std::uint64_t left = loads; left != 0; --left) line = line->next;
    benchmark::DoNotOptimize(line);
  }
  position = line;
}
BENCHMARK(chase);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  double extra_percent = 0;
  std::uint64_t bytes = 16 * tare::kMiB;
  for (int at = 1; at < argc; ++at) {
    const std::string_view word = argv[at];
    const std::string_view value = word.substr(word.find('=') + 1);
    if (word.starts_with("--extra-work=")) {
      extra_percent = tare::parse_number(value).value_or(-1);
    } else if (word.starts_with("--working-set=")) {
      bytes = tare::parse_bytes(value).value_or(0);
    } else {
      bytes = 0;
    }
    if (extra_percent < 0 || extra_percent > kMostExtraPercent || bytes < sizeof(Line) ||
        bytes > tare::kGiB || !std::has_single_bit(bytes)) {
      std::fprintf(stderr,
                   "can't take '%s'\nuse --extra-work=PERCENT (up to 1000), or --working-set=SIZE "
                   "(a power of two, up to 1GiB)\n",
                   argv[at]);
      return 2;
    }
  }
  position = make_cycle(bytes / sizeof(Line));
  if (position == nullptr) {
    std::perror("no memory for the working set");
    return 1;
  }
  loads = static_cast<std::uint64_t>(kLoadsPerIteration * (100 + extra_percent) / 100);
  benchmark::RunSpecifiedBenchmarks();
}
