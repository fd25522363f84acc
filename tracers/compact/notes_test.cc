#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <thread>

#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/trace_file.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

constexpr std::uint64_t kSmallBudget = 64 * kKiB;

void age_everything_out(auto& module) {
  run_threads(1, [&](std::uint32_t) {
    for (std::uint32_t number = 0; number < 40'000; ++number) emit_numbered(module, 0, number);
  });
}

Lines pinned_messages(const Reader& reader) {
  Lines lines;
  reader.read(Order::kByTime, [&](const Record& record) {
    if (record.pinned) append_message(lines.emplace_back(), record);
  });
  EXPECT_EQ(reader.totals().pinned_events, lines.size());
  EXPECT_EQ(reader.totals().damage, Lines{});
  return lines;
}

// "name: scope scope" for each live thread.
Lines live_threads(const Reader& reader) {
  Lines lines;
  for (const ThreadInfo& thread : reader.threads()) {
    if (!thread.live) continue;
    lines.push_back(thread.name + ":");
    for (const OpenScope& scope : thread.open_scopes) lines.back() += " " + scope.name;
  }
  return lines;
}

// Runs `body` on a thread of that name, and `meanwhile` once the body has called block().
void while_blocked(const char* name, FunctionRef<void(FunctionRef<void()> block)> body,
                   FunctionRef<void()> meanwhile) {
  std::latch blocked(1);
  std::latch released(1);
  const std::jthread thread([&] {
    prctl(PR_SET_NAME, name);
    body([&] {
      blocked.count_down();
      released.wait();
    });
  });
  blocked.wait();
  meanwhile();
  released.count_down();
}

template <class M>
void expect_blocked_thread_is_kept() {
  M module({.budget_bytes = kSmallBudget});
  const auto body = [&](FunctionRef<void()> block) {
    TARE_SCOPE(module, "serve");
    for (int request = 0; request < 10'000; ++request) {
      TARE_SCOPE(module, "finished");
    }
    TARE_SCOPE(module, "lock");
    TARE_TRACE(module, "waiting for {}", "the journal");
    block();
  };
  while_blocked("stuck", body, [&] {
    EXPECT_EQ(pinned_messages(Reader(module)), Lines{"serve"});
    age_everything_out(module);
    const Reader reader(module);
    EXPECT_EQ(pinned_messages(reader), (Lines{"serve", "lock", "waiting for the journal"}));
    EXPECT_EQ(live_threads(reader), Lines{"stuck: serve lock"});
    EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 60'003U);
  });
  EXPECT_EQ(pinned_messages(Reader(module)), Lines{});
  EXPECT_EQ(live_threads(Reader(module)), Lines{});
}

TEST(Notes, KeepABlockedThreadsNameScopesAndLastEvent) {
  expect_blocked_thread_is_kept<Module>();
  expect_blocked_thread_is_kept<BasicModule<Policy{.coarse = true, .non_temporal = true}>>();
}

TEST(Notes, KeepALastEventOfAnyLength) {
  const ScratchFolder folder;
  BasicModule<Policy{.layout = Layout::kTlv}> module(
      {.budget_bytes = kSmallBudget, .flight_file = folder / "flight"});
  for (const std::size_t length : {kMaxStringBytes, std::size_t{3}, std::size_t{440}}) {
    const std::string text(length, 'x');
    const auto body = [&](FunctionRef<void()> block) {
      TARE_TRACE(module, "{}", text);
      block();
    };
    while_blocked("stuck", body, [&] {
      age_everything_out(module);
      EXPECT_EQ(pinned_messages(Reader(module)), Lines{text});
      TraceFile image = TraceFile::open(folder / "flight");
      EXPECT_EQ(pinned_messages(Reader(std::move(image), Origin::kCrashed)), Lines{text});
    });
  }
}

TEST(Notes, SurviveAKillAndHaveANameGivenLate) {
  const ScratchFolder folder;
  const std::uint64_t before_ns = utc_ns();
  expect_child_ends(128 + SIGKILL, [&] {
    Module module({.budget_bytes = kSmallBudget, .flight_file = folder / "flight"});
    const auto body = [&](FunctionRef<void()> block) {
      TARE_SCOPE(module, "read");
      pthread_setname_np(pthread_self(), "renamed");
      block();
    };
    while_blocked("first", body, [&] {
      EXPECT_EQ(live_threads(Reader(folder / "flight")), Lines{"renamed: read"});
      age_everything_out(module);
      if (!testing::Test::HasFailure()) raise(SIGKILL);
    });
  });
  const Reader reader(folder / "flight");
  EXPECT_EQ(pinned_messages(reader), Lines{"read"});  // Its last event is that same entry.
  ASSERT_EQ(live_threads(reader), Lines{"renamed: read"});
  const std::uint64_t entry_ns = reader.threads()[0].open_scopes[0].utc_ns;
  EXPECT_GT(entry_ns + kNsPerSecond / 10, before_ns);
  EXPECT_LT(entry_ns, reader.totals().complete_since_utc_ns);
}

TEST(Notes, DropTheScopesOfATaskThatHasMovedOn) {
  static constinit Site entry{.format = "request", .name = kScopeEntryName};
  static constinit Site exit{.format = "request", .name = kScopeReturnName};
  enum class Then : std::uint8_t { kBlocks, kIsSwitchedOut, kEndsElsewhere };
  for (const Then then : {Then::kBlocks, Then::kIsSwitchedOut, Then::kEndsElsewhere}) {
    Module module({.budget_bytes = kSmallBudget});
    const auto body = [&](FunctionRef<void()> block) {
      TARE_SCOPE(module, "worker");
      set_task(7);
      module.enter(entry);
      set_task(8);
      module.enter(entry);
      if (then == Then::kIsSwitchedOut) set_task(kThreadTask);
      block();
      set_task(kThreadTask);
    };
    while_blocked("w", body, [&] {
      age_everything_out(module);
      run_threads(1, [&](std::uint32_t) {
        set_task(8);
        if (then == Then::kEndsElsewhere) module.leave(exit);
      });
      EXPECT_EQ(live_threads(Reader(module)),
                Lines{then == Then::kBlocks ? "w: worker request" : "w: worker"});
    });
  }
}

void nest(Module& module, std::uint32_t depth, FunctionRef<void()> innermost) {
  TARE_SCOPE(module, "n");
  depth > 1 ? nest(module, depth - 1, innermost) : innermost();
}

TEST(Notes, StayRightAfterTooDeepAStackAndAfterAFreeze) {
  Module module({});
  run_threads(1, [&](std::uint32_t) {
    const auto depth = [&] { return Reader(module).threads().at(0).open_scopes.size(); };
    TARE_SCOPE(module, "outer");
    nest(module, 1000, [&] { EXPECT_EQ(depth(), 156U); });
    EXPECT_EQ(depth(), 1U);
    nest(module, 3, [&] { module.freeze(); });
    EXPECT_EQ(depth(), 4U);
    module.thaw();
    nest(module, 1, [&] { EXPECT_EQ(depth(), 2U); });
    // The scope that ends in this freeze lies under a task's frames.
    nest(module, 1, [&] {
      set_task(7);
      TARE_TRACE(module, "a task");
      set_task(kThreadTask);
      module.freeze();
    });
    module.thaw();
    TARE_TRACE(module, "thawed");
    EXPECT_EQ(depth(), 1U);
  });
}

TEST(Notes, ADumpNeverShowsAScopeInTheWrongCaller) {
  Module module({.budget_bytes = kSmallBudget});
  std::atomic<bool> started = false;
  const std::jthread writer([&](const std::stop_token& stop) {
    TARE_SCOPE(module, "main");
    started = true;
    for (Random random(5); !stop.stop_requested();) nest(module, 1 + random.below(9), [] {});
  });
  while (!started) std::this_thread::yield();
  for (int look = 0; look < 100; ++look) {
    const std::vector<OpenScope> scopes = Reader(module).threads().at(0).open_scopes;
    ASSERT_FALSE(scopes.empty());
    ASSERT_LE(scopes.size(), 10U);
    for (std::size_t at = 0; at < scopes.size(); ++at) {
      ASSERT_EQ(scopes[at].name, at == 0 ? "main" : "n");
    }
  }
}

TEST(Notes, AChildStartsWithNoneAndLeavesItsParentsAlone) {
  const ScratchFolder folder;
  Module module({.budget_bytes = kSmallBudget, .flight_file = folder / "flight"});
  TARE_SCOPE(module, "parent");
  expect_child_ends(0, [&] {
    EXPECT_TRUE(Reader(module).threads().empty());
    TARE_SCOPE(module, "child");
    const auto threads = Reader(folder / "flight.pid" + std::to_string(getpid())).threads();
    ASSERT_EQ(threads.at(0).open_scopes.size(), 1U);
    EXPECT_EQ(threads[0].open_scopes[0].name, "child");
  });
  ASSERT_EQ(Reader(module).threads().at(0).open_scopes.size(), 1U);
  EXPECT_EQ(Reader(module).threads()[0].id, static_cast<std::uint32_t>(gettid()));
}

}  // namespace
}  // namespace tare::compact
