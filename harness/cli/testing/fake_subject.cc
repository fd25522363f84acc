// A subject for testing the runner. It is started through a link named TRACER+COLLECTOR, and the
// tracer's name says how it misbehaves. Each repetition adds "run TRACER SIZE" to the file
// FAKE_LOG, and each process that is meant to be killed adds "pid PID".
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "runtime/base/files.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace {

using Options = std::map<std::string, std::string>;

void log_line(const std::string& line) {
  const int log = open(std::getenv("FAKE_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(log, "%s\n", line.c_str());
  close(log);
}

[[noreturn]] void hang() {
  while (true) pause();
}

// A child in the same group, and a daemon in a session of its own.
void leave_processes() {
  for (const bool as_daemon : {false, true}) {
    std::array<int, 2> started{};
    if (pipe(started.data()) != 0) std::abort();
    if (fork() == 0) {
      if (as_daemon && (setsid() < 0 || fork() != 0)) _exit(0);
      std::signal(SIGTERM, SIG_IGN);
      log_line(fmt::format("pid {}", getpid()));
      close(started[1]);
      hang();
    }
    close(started[1]);
    char nothing = 0;
    if (read(started[0], &nothing, 1) != 0) std::abort();
  }
}

void describe(const std::string& tracer, const std::string& collector) {
  const bool can_be_brief = std::getenv("FAKE_LATE_COST") != nullptr;
  fmt::print(R"({{"format": "tare-subject-description", "version": 1,
    "build": {{"compiler": "fake 1.0", "flags": "-O9"}},
    "tracer": {{"name": "{}", "parameters": [{}], "promises": {{"records": true, "tick_ns": 4}}}},
    "collector": {{"name": "{}"}},
    "probes": [{{"name": "off"}}, {{"name": "tally"}}],
    "workloads": [
      {{"name": "toy", "input": "any file", "default_tracer": "slow", "parameters": [
        {{"name": "size", "default": "10", "smoke": "2"{}}},
        {{"name": "memory", "default": "0"}}], "work_parameters": [{}]}},
      {{"name": "plain"}}]}})",
             tracer, tracer == "slow" ? R"({"name": "depth", "default": "1"})" : "", collector,
             can_be_brief ? R"(, "brief": "4")" : "", can_be_brief ? R"("size")" : "");
}

int validate(Options& options) {
  if (!tare::parse_count(options["size"])) {
    fmt::print(stderr, "parameter 'size' cannot be '{}'\nit takes a number\n", options["size"]);
    return 2;
  }
  if (options["size"] == "404") fmt::print(stderr, "chatter\nnotice: the input is odd\n");
  fmt::print(R"({{"memory_bytes": {}}})", tare::parse_bytes(options["memory"]).value_or(0));
  return 0;
}

// Misses once in every cache for each line of `mebibytes`, and nowhere else while instrumented.
void touch_memory(std::size_t mebibytes) {
  std::vector<char> memory(mebibytes * tare::kMiB);
  volatile char* bytes = memory.data();
  CALLGRIND_START_INSTRUMENTATION;
  for (std::size_t at = 0; at < memory.size(); at += 64) bytes[at] = 1;
  CALLGRIND_STOP_INSTRUMENTATION;
}

int finish(Options& options, const std::string& members, int exit_code) {
  tare::write_file_atomically(
      options["--result"], R"({"format": "tare-subject-result", "version": 1, )" + members + "}");
  return exit_code;
}

// As under a virtual PMU, counting slows it: here by as much as FAKE_PMU says.
int run_with_pmu(Options& options, std::uint64_t checksum) {
  const bool counts = !options.contains("--counters") || !options["--counters"].empty();
  return finish(options,
                fmt::format(R"("status": "ok", "checks": {{"checksum": {}}}, "metrics": {{{}
    "wall_ns": {{"value": {}, "unit": "ns", "better": "lower", "source": "clock"}}}})",
                            checksum,
                            counts ? R"("instructions": {"value": 7, "unit": "count",
    "better": "lower", "source": "hardware", "coverage": 1},)"
                                   : "",
                            counts ? std::getenv("FAKE_PMU") : "1000"),
                0);
}

// FAKE_NOISE is how far a time may be off, as a fraction. FAKE_LATE_COST multiplies a tracer's time
// in a process of size 10 or more.
double wall_ns(const std::string& tracer, std::uint64_t size) {
  const auto variable = [](const char* name, double unset) {
    return std::getenv(name) != nullptr ? std::stod(std::getenv(name)) : unset;
  };
  const double luck = tare::Random(static_cast<std::uint64_t>(getpid())).below(2001) / 1000.0 - 1;
  const double traced_ns = 1500 * (size >= 10 ? variable("FAKE_LATE_COST", 1) : 1);
  return (tracer == "null" ? 1000 : traced_ns) * (1 + variable("FAKE_NOISE", 0) * luck) *
         (RUNNING_ON_VALGRIND != 0 ? 100 : 1);
}

int run(const std::string& tracer, Options& options) {
  log_line(fmt::format("run {} {}", tracer, options["size"]));
  log_line(fmt::format("tmp {}", std::getenv("TMPDIR")));
  tare::write_file_atomically(std::string(std::getenv("TMPDIR")) + "/litter", "litter");
  const char* hang_at = std::getenv("FAKE_HANG_AT_SIZE");
  const bool hangs = tracer == "hangs" || (hang_at != nullptr && options["size"] == hang_at);
  if (hangs || tracer == "forks") leave_processes();
  if (hangs || tracer == "stops") log_line(fmt::format("pid {}", getpid()));
  if (hangs) hang();
  if (tracer == "stops") std::raise(SIGSTOP);
  if (tracer == "crashes") {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    fmt::print(stderr, "{}\n\033[31mlast words\n", std::string(200'000, '.'));
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (tracer == "silent") return 0;
  if (tracer == "garbles") return finish(options, R"("status": )", 0);
  if (tracer == "fails") return finish(options, R"("status": "failed", "reason": "wrong sum")", 1);
  if (tracer == "starves")
    return finish(options, R"("status": "out-of-memory", "reason": "full")", 1);

  const std::uint64_t size = *tare::parse_count(options["size"]);
  if (RUNNING_ON_VALGRIND != 0) touch_memory(size);
  std::uint64_t checksum = tracer == "lies" ? 666 : size + std::stoull(options["--seed"]);
  if (tracer == "wavers") checksum = static_cast<std::uint64_t>(getpid());
  if (std::getenv("FAKE_PMU") != nullptr) return run_with_pmu(options, checksum);
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  return finish(
      options,
      fmt::format(R"("status": "ok", "checks": {{"checksum": {}}},
    "metrics": {{"wall_ns": {{"value": {}, "unit": "ns", "better": "lower", "source": "clock"}},
                "ns_per_operation": {{"value": {}, "unit": "ns", "source": "clock"}},
                "cpus": {{"value": {}, "unit": "count", "better": "neither", "source": "software"}},
                "cache_misses": {}}},
    "series": {{"steps": {{"columns": ["kind"], "rows": [["only"]]}}}})",
                  checksum, wall_ns(tracer, size), wall_ns(tracer, size), CPU_COUNT(&cpus),
                  tracer == "counts"
                      ? R"({"value": 7, "unit": "count", "better": "lower", "source": "hardware"})"
                      : R"({"value": null, "reason": "no PMU"})"),
      tracer == "regrets" ? 3 : 0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string path = argv[0];
  const std::string pair = path.substr(path.rfind('/') + 1);
  const std::string tracer = pair.substr(0, pair.find('+'));
  if (tracer == "broken") return 9;
  Options options{{"size", "10"}};
  for (std::string word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.starts_with("--set=")) word.erase(0, 6);
    options[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  if (options.contains("--describe")) {
    describe(tracer, pair.substr(pair.find('+') + 1));
    return 0;
  }
  return options.contains("--validate") ? validate(options) : run(tracer, options);
}
