#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "runtime/base/errors.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

using namespace std::chrono_literals;

void wait_until_saved(const ModuleBase& module) {
  for (;; std::this_thread::sleep_for(1ms)) {
    const TriggerCounts counts = module.trigger_counts();
    if (counts.raised > 0 && counts.kept + counts.left_out == counts.raised) return;
  }
}

Lines files_in(const ScratchFolder& folder) {
  Lines paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    paths.push_back(entry.path());
  return paths;
}

TEST(Triggers, SaveTheWindowAlthoughWritersGoOnToReuseEveryPage) {
  for (const bool recode : {false, true}) {
    const ScratchFolder folder;
    Module module({.budget_bytes = 256 * kKiB,
                   .recode = recode,
                   .triggers = {.path = folder / "slow", .before = 1h, .after = 1h}});
    for (int number = 0; number < 5000; ++number) TARE_TRACE(module, "{}", number);
    ASSERT_TRUE(module.trigger("why"));
    for (int number = 5000; number < 1'000'000; ++number) TARE_TRACE(module, "{}", number);
    wait_until_saved(module);
    const Reader reader(folder / "slow");
    EXPECT_EQ(reader.totals().damage, Lines{});
    Lines lines = messages(reader);
    ASSERT_GT(lines.size(), 30'000U);
    ASSERT_EQ(lines[5000], "why");
    lines.erase(lines.begin() + 5000);
    for (std::size_t at = 0; at < lines.size(); ++at) ASSERT_EQ(lines[at], std::to_string(at));
    EXPECT_EQ(module.trigger_counts().kept, 1U);
  }
}

TEST(Triggers, LeaveOutWhatIsLongBeforeAndWhatComesTooSoon) {
  const ScratchFolder folder;
  Module module(
      {.triggers = {.path = folder / "slow", .before = 1ms, .after = 0ms, .interval = 1h}});
  for (int number = 0; number < 100'000; ++number) TARE_TRACE(module, "old");
  std::this_thread::sleep_for(5ms);
  EXPECT_TRUE(module.trigger("first"));
  wait_until_saved(module);
  EXPECT_FALSE(module.trigger("second"));
  EXPECT_EQ(module.trigger_counts().left_out, 1U);
  const Reader reader(folder / "slow");
  EXPECT_LT(messages(reader).size(), 2100U);
  EXPECT_EQ(messages(reader).back(), "first");
  EXPECT_NE(reader.totals().complete_since_utc_ns, 0U);
}

// The requests that are whole in the file, with every event that the other writer made meanwhile.
void add_whole_requests(const std::string& path, std::set<std::uint64_t>& whole) {
  const Reader reader(path);
  EXPECT_EQ(reader.totals().damage, Lines{});
  std::set<std::uint64_t> load;
  std::map<std::uint64_t, std::vector<std::uint64_t>> steps;
  reader.read(Order::kByTime, [&](const Record& record) {
    if (record.values.size() == 2) steps[record.values[0].bits].push_back(record.values[1].bits);
    if (record.source->format == "load {}") load.insert(record.values[0].bits);
  });
  for (const auto& [request, marks] : steps) {
    // The load's event that was under way at the first step may be from before the request.
    const auto count =
        std::distance(load.upper_bound(marks.front()),
                      load.upper_bound(std::max(marks.back(), marks.front() + 1) - 1));
    if (marks.size() == 3 && std::cmp_greater_equal(count + 1, marks.back() - marks.front()))
      whole.insert(request);
  }
}

TEST(Triggers, EachOfAThousandSlowRequestsIsKeptWholeOrCountedAsLeftOut) {
  const ScratchFolder folder;
  Module module(
      {.budget_bytes = 256 * kKiB,
       .kept_files = 3,
       .triggers = {.path = folder / "slow", .before = 0ms, .after = 2ms, .interval = 0ms}});
  std::atomic<std::uint32_t> progress = 0;
  std::jthread load([&](const std::stop_token& stop) {
    for (std::uint32_t number = 0; !stop.stop_requested();
         progress.store(++number, std::memory_order_relaxed)) {
      TARE_TRACE(module, "load {}", number);
    }
  });
  Random random(2);
  for (std::uint32_t request = 0; request < 1000; ++request) {
    TARE_DEADLINE_SCOPE(module, "request", 10us);
    for (int step = 0; step < 3; ++step) {
      TARE_TRACE(module, "{} {}", request, progress.load());
      std::this_thread::sleep_for(std::chrono::microseconds(10 + random.below(40)));
    }
  }
  load = {};
  wait_until_saved(module);
  // With the load gone, this one cannot be lost.
  {
    TARE_DEADLINE_SCOPE(module, "request", 0us);
    for (int step = 0; step < 3; ++step) TARE_TRACE(module, "{} {}", 1000, 0);
  }
  wait_until_saved(module);
  std::set<std::uint64_t> whole;
  for (const std::string& path : files_in(folder)) add_whole_requests(path, whole);
  const TriggerCounts counts = module.trigger_counts();
  EXPECT_EQ(counts.raised, 1001U);
  EXPECT_GE(whole.size(), counts.kept);
  EXPECT_TRUE(whole.contains(1000));
  EXPECT_LE(files_in(folder).size(), 4U);
}

TEST(Triggers, ARequestWhoseStartHasAgedOutIsLeftOutAndOneInTimeIsNoTrigger) {
  const ScratchFolder folder;
  Module module({.budget_bytes = 64 * kKiB, .triggers = {.path = folder / "slow"}});
  {
    TARE_DEADLINE_SCOPE(module, "quick", 1h);
  }
  {
    TARE_DEADLINE_SCOPE(module, "long", 0s);
    for (int number = 0; number < 50'000; ++number) TARE_TRACE(module, "{}", number);
  }
  EXPECT_EQ(module.trigger_counts().raised, 1U);
  EXPECT_EQ(module.trigger_counts().left_out, 1U);
}

TEST(Triggers, AScopeThatNeverEndsIsSaved) {
  const ScratchFolder folder;
  Module module({.triggers = {.path = folder / "hung", .before = 0ms, .after = 0ms}});
  TARE_DEADLINE_SCOPE(module, "stuck", 1ms);
  Lines expected(5000, "the cause");
  for (const std::string& line : expected) TARE_TRACE(module, "{}", line);
  wait_until_saved(module);
  expected.insert(expected.begin(), "stuck");
  expected.emplace_back("a scope is still open, a second after its deadline");
  EXPECT_EQ(messages(Reader(folder / "hung")), expected);
}

TEST(Triggers, ASignalIsOneAndExitSavesWhatIsPending) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer cannot start a thread after a threaded process forks";
#endif
  const ScratchFolder folder;
  expect_child_ends(3, [&] {
    static auto* const module =
        new Module({.triggers = {.path = folder / "asked", .after = 1h, .signal = SIGUSR2}});
    expect_child_ends(0, [&] {
      module->trigger("the child");
      _exit(0);
    });
    TARE_TRACE(*module, "before");
    raise(SIGUSR2);
    TARE_TRACE(*module, "after");
    std::exit(3);
  });
  EXPECT_EQ(messages(Reader(folder / "asked.1")), Lines{"the child"});
  EXPECT_EQ(messages(Reader(folder / "asked")), (Lines{"before", "a signal", "after"}));
}

TEST(Triggers, AFileThatCannotBeSavedIsCountedWithItsCause) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "gone");
  Module module({.triggers = {.path = folder / "gone/slow", .after = 0ms}});
  std::filesystem::remove(folder / "gone");
  module.trigger("why");
  wait_until_saved(module);
  EXPECT_EQ(module.trigger_counts().left_out, 1U);
  EXPECT_EQ(Reader(module).info().triggers.error, std::uint64_t{ENOENT});
}

TEST(Triggers, BadOptionsAreRefused) {
  const ScratchFolder folder;
  EXPECT_FALSE(Module({}).trigger("nowhere to go"));
  EXPECT_THROW(Module({.triggers = {.path = folder / "absent/slow"}}), UsageError);
  EXPECT_THROW(Module({.triggers = {.path = folder.path()}}), UsageError);
  EXPECT_THROW(Module({.triggers = {.path = folder / "slow", .after = -1s}}), UsageError);
  EXPECT_THROW(Module({.triggers = {.signal = SIGUSR1}}), UsageError);
  const auto old = signal(SIGURG, [](int) {});
  for (const int number : {SIGKILL, SIGSEGV, SIGURG, 1000}) {
    EXPECT_THROW(Module({.triggers = {.path = folder / "slow", .signal = number}}), UsageError);
  }
  signal(SIGURG, old);
}

}  // namespace
}  // namespace tare::compact
