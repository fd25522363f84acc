#include <fmt/core.h>

#include <span>

#include "harness/conformance/soak/scenario.h"
#include "harness/conformance/soak/service.h"
#include "runtime/base/clock.h"
#include "runtime/base/errors.h"

namespace tare::soak {
namespace {

constexpr std::string_view kUsage =
    R"(Usage: tare-soak [--seconds N] [--seed N] [--seeds N] [--patience N]
       tare-soak --days N [--seed N] [--patience N]

Changes random graphs under concurrent and stw in verifying mode, seed after seed, until an object
is lost, a run hangs, or the time is up. Time spent stopped, as by SIGSTOP, is not counted.

With --days, it instead runs each collector through that many compressed days of a service's life,
and fails if memory, mappings, threads or descriptors grow.

  --seconds N   start no seed after this long (60)
  --seed N      the first seed (1)
  --seeds N     run no more than this many
  --patience N  seconds without progress that count as a hang (60)

Exits 0 if every run passed, 1 if one failed, and 2 for a wrong call.
)";
constexpr std::uint64_t kLargestNumber = std::uint64_t{1} << 50;
constexpr std::uint64_t kMostSeconds = 1'000'000'000;
constexpr std::uint64_t kReportEveryNs = 60 * kNsPerSecond;

Settings parse_options(std::span<char*> words) {
  Settings options({{.name = "--seconds", .value = "60"},
                    {.name = "--seed", .value = "1"},
                    {.name = "--seeds", .value = "1e15"},
                    {.name = "--patience", .value = "60"},
                    {.name = "--days", .value = "0"}});
  for (; !words.empty(); words = words.subspan(2)) {
    const std::string_view name = words[0];
    if (!options.has(name)) throw UsageError(fmt::format("there is no option '{}'", name));
    if (words.size() == 1) throw UsageError(fmt::format("{} needs a number", name));
    options.set(name, words[1]);
  }
  return options;
}

std::string totals(const Supervisor& supervisor, std::uint64_t seeds) {
  const Tally& tally = supervisor.tally();
  return fmt::format(
      "{} seeds in {:.0f} s, {:.0f} s of CPU: {} cycles ({} young), {} objects, {} messages, {} "
      "finalized, "
      "{} weak references cleared, {} out-of-memory errors survived",
      seeds, 1e-9 * static_cast<double>(supervisor.running_ns()),
      1e-9 * static_cast<double>(supervisor.cpu_ns()), tally.cycles.load(),
      tally.young_cycles.load(), tally.objects.load(), tally.messages.load(),
      tally.finalized.load(), tally.weak_cleared.load(), tally.out_of_memory.load());
}

int run_seeds(const char* program, const Settings& options) {
  const std::uint64_t duration_ns = options.count("--seconds", 1, kMostSeconds) * kNsPerSecond;
  const std::uint64_t first = options.count("--seed", 0, kLargestNumber);
  const std::uint64_t most = options.count("--seeds", 1, kLargestNumber);
  Supervisor supervisor(options.count("--patience", 1, kMostSeconds) * kNsPerSecond);
  std::uint64_t passed = 0;
  for (std::uint64_t reported_ns = 0; passed < most && supervisor.running_ns() < duration_ns;) {
    const Scenario scenario(first + passed);
    const std::string fault = supervisor.run([&](Tally& tally) { scenario.run(tally); });
    if (!fault.empty()) {
      fmt::print("FAILED: seed {} {}\n  {}\n  after {}\n", scenario.seed, fault,
                 scenario.describe(), totals(supervisor, passed));
      fmt::print("Threads interleave differently each time, so repeat it until it fails:\n");
      fmt::print("  while {} --seed {} --seeds 1; do :; done\n", program, scenario.seed);
      return 1;
    }
    ++passed;
    if (supervisor.running_ns() - reported_ns >= kReportEveryNs) {
      reported_ns = supervisor.running_ns();
      fmt::print(stderr, "so far: {}\n", totals(supervisor, passed));
    }
  }
  fmt::print("passed seeds {} to {}: no live object freed, no hang\n  {}\n", first,
             first + passed - 1, totals(supervisor, passed));
  return 0;
}

int run_services(const Settings& options, std::uint64_t days) {
  using Kind = Scenario::Kind;
  const std::uint64_t seed = options.count("--seed", 0, kLargestNumber);
  Supervisor supervisor(options.count("--patience", 1, kMostSeconds) * kNsPerSecond);
  for (const std::pair<Kind, const char*>& collector :
       {std::pair{Kind::kHybrid, "concurrent"},
        {Kind::kInsertion, "concurrent, barrier=insertion"},
        {Kind::kStw, "stw"}}) {
    const Service service{.kind = collector.first, .seed = seed, .days = days};
    const std::string fault = supervisor.run([&](Tally& tally) {
      fmt::print("{}: level for {} days: {}\n", collector.second, days, service.run(tally));
    });
    if (!fault.empty()) {
      fmt::print("FAILED: {} {}\n", collector.second, fault);
      return 1;
    }
  }
  return 0;
}

int run(const char* program, const Settings& options) {
  const std::uint64_t days = options.count("--days", 0, kLargestNumber);
  return days != 0 ? run_services(options, days) : run_seeds(program, options);
}

}  // namespace
}  // namespace tare::soak

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--help") {
    fmt::print("{}", tare::soak::kUsage);
    return 0;
  }
  try {
    return tare::soak::run(argv[0], tare::soak::parse_options({argv + 1, argv + argc}));
  } catch (const tare::UsageError& error) {
    fmt::print(stderr, "tare-soak: {}\n{}\n", error.what(),
               error.fix().empty() ? "see --help" : error.fix());
    return 2;
  }
}
