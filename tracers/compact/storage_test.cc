#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "tracers/compact/system.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

TEST(FlightFile, IsReadWhileItsProcessRunsAndAfterItIsKilled) {
  const ScratchFolder folder;
  void* shared = mmap(nullptr, 4, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto& emitted = *new (shared) std::atomic<std::uint32_t>(0);
  const pid_t child = start_child([&] {
    Module module({.budget_bytes = 256 * kKiB, .flight_file = folder / "flight"});
    for (;; ++emitted) emit_numbered(module, 0, emitted);
  });
  while (emitted < 50'000) std::this_thread::yield();
  for (int look = 0; look < 10; ++look) {
    const Reader reader(folder / "flight");
    EXPECT_EQ(reader.info().origin, Origin::kRunning);
    for (const auto& [writer, numbers] : read_numbered(reader)) EXPECT_TRUE(gap_free(numbers));
  }
  EXPECT_THROW(Module({.flight_file = folder / "flight"}), UsageError);
  kill(child, SIGKILL);
  EXPECT_EQ(wait_for_child(child), 128 + SIGKILL);

  const Reader reader(folder / "flight");
  EXPECT_EQ(reader.info().origin, Origin::kCrashed);
  EXPECT_EQ(reader.info().pid, static_cast<std::uint32_t>(child));
  const std::vector<std::uint32_t> numbers = read_numbered(reader).at(0);
  EXPECT_TRUE(gap_free(numbers));
  EXPECT_GE(numbers.back() + 1, emitted);
  EXPECT_GT(numbers.size(), 7000U);
  munmap(shared, 4);
}

TEST(FlightFile, NeverReplacesAFileThatIsNoTrace) {
  const ScratchFolder folder;
  write_file_atomically(folder / "notes", "mine");
  EXPECT_THROW(Module({.flight_file = folder / "notes"}), UsageError);
  EXPECT_THROW(Module({.flight_file = folder / "."}), UsageError);
  EXPECT_THROW(Module({.flight_file = folder / "absent/flight"}), UsageError);
  EXPECT_EQ(read_file(folder / "notes", kKiB), "mine");
}

TEST(Dump, AHandlerFreezesAndDumpsAFaultInTheMiddleOfAnEvent) {
  static Module* module = nullptr;
  static const char* path = nullptr;
  const ScratchFolder folder;
  const std::string dump = folder / "dump";
  path = dump.c_str();
  for (int run = 0; run < 2; ++run) {
    expect_child_ends(0, [&] {
      module = new Module({.budget_bytes = 64 * kKiB});
      signal(SIGSEGV, [](int) {
        TARE_TRACE(*module, "handler");
        module->freeze();
        TARE_TRACE(*module, "frozen");
        _exit(module->dump(path) ? 0 : 1);
      });
      const void* unreadable = mmap(nullptr, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      for (const void* text : {static_cast<const void*>("readable"), unreadable}) {
        TARE_TRACE(*module, "{} {}", run, std::string_view(static_cast<const char*>(text), 8));
      }
      ADD_FAILURE();
    });
  }
  EXPECT_EQ(messages(Reader(dump + ".1")), (Lines{"0 readable", "handler"}));
  EXPECT_EQ(messages(Reader(dump)), (Lines{"1 readable", "handler"}));
  EXPECT_TRUE(Reader(dump).info().frozen);
}

TEST(Dump, NeedsNoMoreStackThanTheManualSays) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "a sanitizer makes frames larger";
#endif
  static Module* module = nullptr;
  static const char* path = nullptr;
  static const std::byte* handler_frame = nullptr;
  const ScratchFolder folder;
  const std::string dump = folder / "dump";
  path = dump.c_str();
  expect_child_ends(0, [&] {
    module = new Module({.budget_bytes = 256 * kKiB});
    for (std::uint32_t number = 0; number < 20'000; ++number) emit_numbered(*module, 0, number);
    constexpr std::byte kUntouched{0xa5};
    std::vector<std::byte> stack(kMiB, kUntouched);
    const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
    ASSERT_EQ(sigaltstack(&alternate, nullptr), 0);
    struct sigaction action{};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
      handler_frame = static_cast<std::byte*>(__builtin_frame_address(0));
      if (!module->dump(path)) _exit(1);
    };
    sigaction(SIGUSR1, &action, nullptr);
    raise(SIGUSR1);
    const auto deepest =
        std::ranges::find_if(stack, [](std::byte one) { return one != kUntouched; });
    EXPECT_LE(handler_frame - &*deepest, 16 * 1024);
  });
}

TEST(Dump, FailsWithTheCause) {
  const ScratchFolder folder;
  const Module module({.budget_bytes = 64 * kKiB});
  EXPECT_FALSE(module.dump((folder / "absent/dump").c_str()));
  EXPECT_EQ(errno, ENOENT);
  EXPECT_FALSE(module.dump(-1));
  EXPECT_EQ(errno, EBADF);
}

TEST(Fork, ParentAndChildEachKeepTheirOwnTrace) {
  const ScratchFolder folder;
  for (const std::string& path : {std::string(), folder / "flight"}) {
    Module module({.budget_bytes = 256 * kKiB, .flight_file = path});
    std::atomic<std::uint32_t> emitted = 0;
    std::jthread writer([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) emit_numbered(module, 0, emitted++);
    });
    // A thread that is still starting may hold a sanitizer's lock, which the child would wait for.
    while (emitted == 0) std::this_thread::yield();
    for (int round = 0; round < 3; ++round) {
      expect_child_ends(0, [&] {
        for (std::uint32_t number = 0; number < 20'000; ++number) {
          emit_numbered(module, 1, number);
          emit_numbered(module.on_cpu(), 2, number);
        }
        const Reader reader(module);
        EXPECT_EQ(read_numbered(reader).size(), 2U);
        EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 40'000U);
        reader.read(Order::kByTime, [](const Record& record) {
          ASSERT_TRUE(record.context == Context::kCpu ||
                      record.context_id == static_cast<TaskId>(getpid()));
        });
        if (path.empty()) return;
        const Reader of_file(path + ".pid" + std::to_string(getpid()));
        EXPECT_EQ(read_numbered(of_file).at(1).back(), 19'999U);
      });
    }
    writer = {};
    const Reader reader(module);
    EXPECT_FALSE(read_numbered(reader).contains(1));
    EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, emitted);
  }
}

TEST(Fork, HandlersThatTheProgramRegisteredFirstCanTrace) {
  static Module* module = nullptr;
  expect_child_ends(0, [] {
    pthread_atfork([] { TARE_TRACE(*module, "before"); }, [] { TARE_TRACE(*module, "parent"); },
                   [] { TARE_TRACE(*module, "child"); });
    Module traced({.budget_bytes = 64 * kKiB});
    module = &traced;
    const pid_t inner = start_child([&] { EXPECT_EQ(messages(Reader(traced)), Lines{"child"}); });
    EXPECT_EQ(wait_for_child(inner), 0);
    EXPECT_EQ(messages(Reader(traced)), (Lines{"before", "parent"}));
  });
}

TEST(Fork, AnEventGivesUpOnALockThatAStuckForkHolds) {
  std::mutex mutex;
  const std::lock_guard held_by_fork(mutex);
  forking = true;
  run_threads(
      1, [&](std::uint32_t) { EXPECT_FALSE(SignalSafeLock(mutex, UnlessForkIsStuck{}).held()); });
  forking = false;
}

TEST(Fork, TheCoarseClockGoesOnInTheChild) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer cannot start a thread after a threaded process forks";
#endif
  const CoarseModule module({.budget_bytes = 64 * kKiB});
  const auto wait_for_ticks = [] {
    for (int tick = 0; tick < 2; ++tick) {
      const std::uint64_t before = CoarseModule::read_clock();
      while (CoarseModule::read_clock() == before) std::this_thread::yield();
    }
  };
  wait_for_ticks();
  EXPECT_EQ(wait_for_child(start_child(wait_for_ticks)), 0);
}

}  // namespace
}  // namespace tare::compact
