// A Google Benchmark program whose times are stated, not measured: as many milliseconds as the
// digit that a test appended to its file.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>

namespace {

void stated(benchmark::State& state) {
  std::FILE* self = std::fopen("/proc/self/exe", "rbe");
  if (self == nullptr || std::fseek(self, -1, SEEK_END) != 0) std::abort();
  const int milliseconds = std::fgetc(self) - '0';
  if (std::fclose(self) != 0) std::abort();
  while (state.KeepRunning()) state.SetIterationTime(milliseconds * 1e-3);
}

BENCHMARK(stated)->UseManualTime()->Arg(1)->Arg(2);

}  // namespace

BENCHMARK_MAIN();
