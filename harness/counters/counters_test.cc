#include "harness/counters/counters.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <latch>
#include <map>
#include <thread>

#include "harness/counters/events/open.h"
#include "harness/counters/events/symbols.h"
#include "harness/counters/events/testing.h"
#include "harness/counters/reading.h"
#include "runtime/base/affinity.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"

extern "C" {
volatile std::uint64_t tare_watched_word = 0;
[[gnu::noinline]] void tare_watched_function() { asm volatile(""); }
}

namespace tare::counters {
namespace {

using ::testing::HasSubstr;
using Figures = std::map<std::string, Metric>;

#define SKIP_UNLESS_COUNTABLE(name)                                                  \
  if (const std::string why = why_uncountable(encode_all(name).at(0)); !why.empty()) \
  GTEST_SKIP() << (name) << ": " << why

constexpr const char* kWrites = "mem:tare_watched_word:w";

void write_word(std::uint64_t times) {
  for (std::uint64_t done = 0; done < times; ++done) tare_watched_word = done;
}

Figures figures_of(const Counters& counters) {
  Figures figures;
  for (const Metric& metric : counters.metrics()) figures[metric.name] = metric;
  return figures;
}

Figures count(const std::vector<Encoding>& encodings, const std::function<void()>& region) {
  Counters counters(encodings);
  counters.start();
  region();
  counters.stop();
  return figures_of(counters);
}

// Neither instrumented nor intercepted, as a sanitizer's shadow pages would fault too.
__attribute__((no_sanitize("address", "thread"))) void fault_pages(std::size_t pages) {
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  auto* memory =
      reinterpret_cast<void*>(syscall(SYS_mmap, nullptr, pages * page_bytes, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L));
  madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
  for (std::size_t page = 0; page < pages; ++page) {
    static_cast<volatile char*>(memory)[page * page_bytes] = 1;
  }
  syscall(SYS_munmap, memory, pages * page_bytes);
}

TEST(Counters, CountPageFaultsExactly) {
  SKIP_UNLESS_COUNTABLE("page_faults");
  Counters counters(encode_all("page_faults"));
  for (int pass = 0; pass < 3; ++pass) {  // The first ones fault in the code and the stack too.
    counters.start();
    fault_pages(1000);
    counters.stop();
    fault_pages(50);
  }
  const Metric faults = counters.metrics().at(0);
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  EXPECT_NEAR(*faults.value, 1000, 50);  // Their bookkeeping touches pages of their own.
#else
  EXPECT_EQ(faults.value, 1000);
#endif
  EXPECT_EQ(faults.coverage, 1);
  EXPECT_EQ(faults.source, Source::kSoftware);
}

TEST(Counters, SplitExactlyWheneverThreadsComeAndGo) {
  SKIP_UNLESS_COUNTABLE(kWrites);
  std::mutex word_mutex;
  const auto write = [&](std::uint64_t times) {
    const std::lock_guard lock(word_mutex);
    write_word(times);
  };
  std::latch begun(1);
  std::latch written(2);
  std::latch ended(1);
  const auto outlive_the_region = [&](std::uint64_t times) {
    begun.wait();
    write(times);
    written.count_down();
    ended.wait();
    write(7);
  };
  declare_mutator_thread();
  const std::jthread older_than_the_counters(outlive_the_region, 10);
  Counters counters(encode_all(kWrites));
  std::thread(write, 9).join();
  std::jthread tracers;
  {
    const ActingForTracer acting;
    tracers = std::jthread([&] { std::thread(outlive_the_region, 300).join(); });
  }
  counters.start();
  begun.count_down();
  write(1);
  std::thread([&] {
    declare_mutator_thread();
    write(2);
    std::thread(write, 40).join();  // As a collector might start a helper, from an allocation.
  }).join();
  written.wait();
  counters.stop();
  ended.count_down();

  Figures figures = figures_of(counters);
  const std::string name = kWrites;
  EXPECT_EQ(figures[name].value, 353);
  EXPECT_EQ(figures["mutator_" + name].value, 3);
  EXPECT_EQ(figures["collector_" + name].value, 50);
  EXPECT_EQ(figures["tracer_" + name].value, 300);
}

TEST(Counters, LoseNoThreadThatRacesWithStartOrStop) {
  SKIP_UNLESS_COUNTABLE("mem:tare_watched_function");
  Counters counters(encode_all("mem:tare_watched_function"));
  const std::jthread churn([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::thread([] {}).join();
  });
  for (int round = 1; round <= 12; ++round) {
    counters.start();
    std::vector<std::jthread> threads(static_cast<std::size_t>(round));
    for (std::jthread& thread : threads) thread = std::jthread(tare_watched_function);
    threads.clear();
    counters.stop();
    ASSERT_EQ(counters.metrics().at(0).value, round);
  }
}

TEST(Counters, IncludeAChildProcessUnlessItIsATool) {
  SKIP_UNLESS_COUNTABLE(kWrites);
  int go[2];
  ASSERT_EQ(pipe(go), 0);
  const auto start_writer = [&](std::uint64_t times) {
    return fork_child([&] {
      close(go[1]);
      if (char byte = 0; read(go[0], &byte, 1) == 0) write_word(times);
    });
  };
  const pid_t tool = start_writer(400);
  Counters counters(encode_all(kWrites), child_processes());
  const pid_t daemon = start_writer(25);
  counters.start();
  close(go[1]);
  for (const pid_t child : {tool, daemon}) wait_for_exit(child);
  counters.stop();
  Figures figures = figures_of(counters);
  close(go[0]);
  if (access(fmt::format("/proc/self/task/{}/children", gettid()).c_str(), R_OK) != 0) {
    GTEST_SKIP() << "this kernel doesn't list a process's children";
  }
  EXPECT_EQ(figures[std::string("tracer_") + kWrites].value, 25);
}

// With a limit of 64 descriptors, starts `rounds` teams of `threads` in the region. Prints each
// counter's fate, whether 16 descriptors were always free, and whether the counters still hold any.
void count_with_few_descriptors(const char* list, int rounds, int threads) {
  const rlimit few{64, 64};
  setrlimit(RLIMIT_NOFILE, &few);
  const auto free_descriptors = [] {
    int found = 0;
    for (int descriptor = 0; descriptor < 64; ++descriptor) found += fcntl(descriptor, F_GETFD) < 0;
    return found;
  };
  const int free_before = free_descriptors();
  int least_free = free_before;
  Counters counters(encode_all(list));
  counters.start();
  for (int round = 0; round < rounds; ++round) {
    std::latch ended(1);
    std::vector<std::jthread> team;
    for (int thread = 0; thread < threads; ++thread) {
      std::atomic<bool> begun = false;
      team.emplace_back([&] {
        begun = true;
        ended.wait();
      });
      while (!begun) std::this_thread::yield();
      least_free = std::min(least_free, free_descriptors());
    }
    ended.count_down();
  }
  counters.stop();
  for (const Metric& metric : counters.metrics()) {
    if (metric.name.find('_') != std::string::npos) continue;
    fmt::print(stderr, "{} ",
               metric.value                           ? "counted"
               : metric.reason.ends_with("ulimit -n") ? "starved"
                                                      : metric.reason);
  }
  fmt::print(stderr, "reserve={} holding={}", least_free >= 16, free_descriptors() < free_before);
  _exit(0);
}

TEST(Counters, GiveUpTheirDescriptorsBeforeTheWorkloadRunsShort) {
  SKIP_UNLESS_COUNTABLE("faults");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fine = ::testing::ExitedWithCode(0);
  EXPECT_EXIT(count_with_few_descriptors("faults,task-clock", 1, 64), fine,
              "^starved starved reserve=true holding=false$");
  EXPECT_EXIT(count_with_few_descriptors("faults,task-clock", 40, 2), fine,
              "^counted counted reserve=true");
  // One counter fits 26 threads. Which of the two is refused first depends on what else is open.
  EXPECT_EXIT(count_with_few_descriptors("faults,task-clock", 1, 25), fine,
              "^(counted starved|starved counted) reserve=true");
  EXPECT_EXIT(count_with_few_descriptors("{faults,task-clock}", 1, 25), fine,
              "^starved starved reserve=true holding=false$");
}

// The software PMU has no event 999, and refuses it as an E-core does L1-dcache-load-misses.
TEST(Counters, CountOnTheKindsOfCoreThatHaveTheEvent) {
  SKIP_UNLESS_COUNTABLE(kWrites);
  Encoding writes = encode_all(kWrites).at(0);
  writes.events[0].pmu = "cpu_core";
  writes.events.push_back({.type = 1, .config = 999, .pmu = "cpu_atom"});
  EXPECT_EQ(why_uncountable(writes), "");
  const Metric metric = count({writes}, [] { write_word(12); })[kWrites];
  EXPECT_EQ(metric.value, 12);
  EXPECT_THAT(metric.note, HasSubstr("no such event on cpu_atom, so it counts only on cpu_core"));
  writes.events.erase(writes.events.begin());
  EXPECT_THAT(count({writes}, [] {})[kWrites].reason, HasSubstr("no such event"));
}

TEST(Symbols, TheEntrysOffsetNeedsNone) {
  EXPECT_EQ(own_entry_offset(), find_symbol("/proc/self/exe", "_start").at(0).file_offset);
}

TEST(Counters, AreCountedOrNullWithACauseButNeverZero) {
  const auto sleep = [] { usleep(1000); };
  for (const auto& [name, metric] :
       count(encode_all("instructions,cs,cs:u,migrations:u,msr/tsc/"), sleep)) {
    EXPECT_NE(metric.value.has_value(), !metric.reason.empty()) << name;
    EXPECT_TRUE(metric.value != 0.0 || name.starts_with("collector_") ||
                name.starts_with("tracer_"));
  }
}

TEST(Counters, CountAUprobe) {
  SKIP_UNLESS_COUNTABLE("uprobe:self:tare_watched_function");
  Figures figures = count(
      encode_all("uprobe:self:tare_watched_function,uretprobe:self:tare_watched_function"), [] {
        for (int call = 0; call < 20; ++call) tare_watched_function();
        std::thread(tare_watched_function).join();
      });
  EXPECT_EQ(figures["uprobe:self:tare_watched_function"].value, 21);
  EXPECT_EQ(figures["mutator_uretprobe:self:tare_watched_function"].value, 20);
}

// On this process's threads alone.
void expect_each_getppid_counted(const char* name) {
  SKIP_UNLESS_COUNTABLE(name);
  const auto calls = [] {
    for (int call = 0; call < 30; ++call) getppid();
  };
  EXPECT_EQ(count(encode_all(name), calls)[name].value, 30);
}

TEST(Counters, CountATracepoint) {
  const std::string folder = Host::read().tracepoints_folder();
  if (!folder.empty() && folder_entries(folder + "/syscalls").empty()) {
    GTEST_SKIP() << "this kernel has no tracepoints for system calls";
  }
  expect_each_getppid_counted("syscalls:sys_enter_getppid");
  expect_each_getppid_counted("syscalls:sys_enter_getppid:u");
}

#ifdef __x86_64__
TEST(Counters, CountAKprobe) { expect_each_getppid_counted("kprobe:__x64_sys_getppid"); }
#elif defined(__aarch64__)
TEST(Counters, CountAKprobe) { expect_each_getppid_counted("kprobe:__arm64_sys_getppid"); }
#endif

// The software PMU's clock stands in for an uncore one.
TEST(Counters, ReadTheWholeSystemOrSayWhyNot) {
  const SampleMachine machine;
  machine.add_pmu("power", 1,
                  {{"cpumask", std::to_string(sched_getcpu()).c_str()},
                   {"events/clock", "config=0"},
                   {"events/clock.scale", "0.5"},
                   {"events/clock.unit", "Joules"}});
  const std::vector<Encoding> encodings = encode_all("power/clock/", machine.host());
  Figures figures = count(encodings, [] {});
  ASSERT_EQ(figures.size(), 1U);
  const Metric& energy = figures["power/clock/"];
  EXPECT_EQ(energy.reason, why_uncountable(encodings[0]));
  if (!energy.value) GTEST_SKIP() << energy.reason;
  EXPECT_GT(energy.value, 0);
  EXPECT_EQ(energy.unit, "Joules");
  EXPECT_THAT(energy.note, HasSubstr("whole system"));
}

// An event bound to one CPU runs for only a part of its thread's time, as a multiplexed one does.
class OnTwoCpus : public ::testing::Test {
 protected:
  void SetUp() override {
    if (cpus_.size() < 2) GTEST_SKIP() << "this needs two CPUs";
    SKIP_UNLESS_COUNTABLE(kWrites);
    move_to(0);
  }
  void TearDown() override { pin_to_cpus(cpus_); }

  void move_to(std::size_t index) const { ASSERT_TRUE(pin_to_cpu(cpus_[index])); }

  // Gives each counter an event on each of those CPUs, as if each were a kind of core.
  std::vector<Encoding> bound_to(const std::string& list,
                                 const std::vector<std::size_t>& indices) const {
    std::vector<Encoding> encodings = encode_all(list);
    for (Encoding& counter : encodings) {
      counter.events.resize(indices.size(), counter.events[0]);
      for (std::size_t at = 0; at < indices.size(); ++at) {
        counter.events[at].cpu = static_cast<int>(cpus_[indices[at]]);
        counter.events[at].pmu = std::to_string(at);
      }
    }
    return encodings;
  }

  Metric writes_on_both(const std::vector<Encoding>& encodings) const {
    return count(encodings, [&] {
      write_word(100);
      move_to(1);
      write_word(300);
    })[kWrites];
  }

 private:
  const std::vector<unsigned> cpus_ = allowed_cpus();
};

TEST_F(OnTwoCpus, ACountIsScaledByItsCoverage) {
  const Metric writes = writes_on_both(bound_to(kWrites, {0}));
  EXPECT_LT(writes.coverage, 1);
  EXPECT_NEAR(*writes.value * *writes.coverage, 100, 1);
}

TEST_F(OnTwoCpus, ACpuTermGivesTheCountOnThatCpu) {
  const std::string name = fmt::format("software/config=2,cpu={}/", sched_getcpu());
  const Metric faults = count(encode_all(name), [&] {
    fault_pages(1000);
    move_to(1);
    fault_pages(3000);
  })[name];
  EXPECT_NEAR(faults.value.value_or(0), 1000, 50);
  EXPECT_LT(faults.coverage, 1);
}

TEST_F(OnTwoCpus, KindsOfCoreAreSummedAndNeverGroupedTogether) {
  // The kernel would refuse a group that spanned the two. Were each scaled alone, this would be
  // 800.
  const Metric writes = writes_on_both(bound_to(fmt::format("{{faults,{}}}", kWrites), {0, 1}));
  ASSERT_TRUE(writes.value) << writes.reason;
  EXPECT_NEAR(*writes.value * *writes.coverage, 400, 1);
}

TEST_F(OnTwoCpus, AGroupThatOpensAndNeverRunsIsNull) {
  Figures figures =
      count(bound_to(fmt::format("{{faults,{}}}", kWrites), {1}), [] { write_word(5); });
  ASSERT_EQ(figures.size(), 2U);
  for (const auto& [name, metric] : figures) {
    EXPECT_EQ(metric.value, std::nullopt);
    EXPECT_THAT(metric.reason, HasSubstr("never ran"));
  }
}

TEST(Reading, EachRoleIsScaledByItsOwnCoverage) {
  Encoding energy = encode_all("{cycles}").at(0);
  energy.scale = 0.5;
  const Reading first{.count = 50, .enabled_ns = 100, .running_ns = 100};
  RoleTallies tallies;
  tallies[ThreadRole::kTracer].add(energy, first, {50, 200, 100});
  EXPECT_THAT(counted(energy, tallies).at(0).reason, HasSubstr("group opened but never ran"));
  tallies[ThreadRole::kMutator].add(energy, first, {1050, 500, 200});
  tallies[ThreadRole::kCollector].add(energy, first, {250, 200, 200});
  const std::vector<Metric> metrics = counted(energy, tallies);
  EXPECT_EQ(metrics.at(1).value, 2000);
  EXPECT_EQ(metrics.at(1).coverage, 0.25);
  EXPECT_EQ(metrics.at(2).value, 100);
  EXPECT_EQ(metrics.at(3).value, std::nullopt);
  EXPECT_EQ(metrics.at(0).value, 2100 * 1.2);
  EXPECT_EQ(metrics.at(0).coverage, 200.0 / 600);
}

// Software events stand in for the PMU's: `dummy` opens, runs and never counts, as a filtered event
// does, and the test of liveness causes page faults.
TEST(Reading, AZeroIsNullOnlyIfTheCounterNeverCounts) {
  SKIP_UNLESS_COUNTABLE("dummy");
  const auto posing = [](const char* name, bool is_testable) {
    Encoding counter = encode_all(name).at(0);
    counter.is_hardware = true;
    counter.is_testable = is_testable;
    return counter;
  };
  const auto reading_zero = [](const Encoding& counter) {
    RoleTallies tallies;
    tallies[ThreadRole::kMutator].add(counter, {}, {0, 400, 400});
    return counted(counter, tallies);
  };
  const std::vector<Metric> filtered = reading_zero(posing("dummy", true));
  ASSERT_EQ(filtered.size(), 1U);
  EXPECT_EQ(filtered[0].value, std::nullopt);
  EXPECT_THAT(filtered[0].reason, HasSubstr("hypervisor filters"));
  EXPECT_EQ(why_uncountable(posing("dummy", true)), filtered[0].reason);

  const Metric true_zero = reading_zero(posing("page_faults", true)).at(0);
  EXPECT_EQ(true_zero.value, 0);
  EXPECT_EQ(true_zero.note, "");
  const Metric rare = reading_zero(posing("dummy", false)).at(0);
  EXPECT_EQ(rare.value, 0);
  EXPECT_THAT(rare.note, HasSubstr("may mean that it is filtered"));
}

TEST(Reading, EveryPartSaysWhatWasCounted) {
  const SampleMachine machine;
  machine.add_amd_core();
  const Encoding misses = encode_all("cache_misses", machine.host()).at(0);
  RoleTallies tallies;
  tallies[ThreadRole::kMutator].add(misses, {}, {7, 400, 400});
  for (const Metric& metric : counted(misses, tallies)) {
    EXPECT_THAT(metric.note, ::testing::StartsWith("event: L2 misses")) << metric.name;
  }
}

TEST(Reading, AHybridCpusTimeCountsOnce) {
  const SampleMachine machine;
  machine.add_hybrid_cores();
  const std::vector<Encoding> all = encode_all("cycles,cpu_atom/cycles/", machine.host());
  RoleTallies both;
  both[ThreadRole::kMutator].add(all[0], {}, {900, 400, 300});
  both[ThreadRole::kMutator].add(all[0], {}, {70, 400, 100});
  EXPECT_EQ(counted(all[0], both).at(0).value, 970);
  EXPECT_EQ(counted(all[0], both).at(0).coverage, 1);
  RoleTallies atom;
  atom[ThreadRole::kMutator].add(all[1], {}, {70, 400, 100});
  EXPECT_EQ(counted(all[1], atom).at(0).value, 70);
}

// Runs the calling test again under perf, where it only does `work`, which must dwarf the start of
// a process.
constexpr const char* kLoopFor = "TARE_TEST_LOOP_FOR_PERF";
void expect_agreement_with_perf(const std::string& event, const std::function<void()>& work,
                                double tolerance) {
  if (getenv(kLoopFor) != nullptr) return work();
  SKIP_UNLESS_COUNTABLE(event);
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  const std::string command =
      fmt::format("{}=1 LC_ALL=C perf stat -x, -e {}:u /proc/{}/exe --gtest_filter={}.{}", kLoopFor,
                  event, getpid(), test->test_suite_name(), test->name());
  const ProgramResult perf = run_program({"/bin/sh", "-c", command});
  double perfs = 0;
  for (const std::string& line : split(perf.errors, '\n')) {
    // COUNT,UNIT,EVENT,RUNNING,PERCENT. perf scales each kind of core alone, which this undoes.
    const Strings fields = pieces_of(line, ',');
    if (fields.size() < 5) continue;
    perfs +=
        std::strtod(fields[0].c_str(), nullptr) * std::strtod(fields[4].c_str(), nullptr) / 100;
  }
  if (perf.status.code != 0 || perfs == 0)
    GTEST_SKIP() << "perf stat is missing or counted nothing";
  EXPECT_NEAR(*count(encode_all(event), work)[event].value / perfs, 1, tolerance);
}

TEST(AgainstPerfStat, Instructions) {
  expect_agreement_with_perf("instructions", [] { write_word(200'000'000); }, 0.05);
}

#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)  // They fault much at start.
TEST(AgainstPerfStat, PageFaults) {
  const auto work = [] {
    for (int batch = 0; batch < 60; ++batch) fault_pages(500);
  };
  expect_agreement_with_perf("page-faults", work, 0.05);
}
#endif

}  // namespace
}  // namespace tare::counters
