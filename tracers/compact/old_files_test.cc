#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <functional>
#include <latch>
#include <optional>
#include <thread>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

Options small_flight(const std::string& path) {
  return {.budget_bytes = 64 * kKiB,
          .flight_file = path,
          .dictionary_bytes = kPageBytes,
          .kept_files = 4};
}

void crash_after(const std::string& path, int number) {
  expect_child_ends(128 + SIGKILL, [&] {
    Module module(small_flight(path));
    TARE_TRACE(module, "run {}", number);
    raise(SIGKILL);
  });
}

// The last message of each file, in the order of their names.
Lines last_messages(const ScratchFolder& folder) {
  Lines lines;
  for (const std::string& name : folder_entries(folder.path())) {
    const Lines all = messages(Reader(folder / name));
    lines.push_back(all.empty() ? "" : all.back());
  }
  return lines;
}

TEST(FlightFile, ARestartKeepsWhatCrashesAndFreezesLeft) {
  const ScratchFolder folder;
  const std::string path = folder / "flight";
  crash_after(path, 1);
  crash_after(path, 2);
  for (int run = 3; run <= 5; ++run) {
    Module module(small_flight(path));
    TARE_TRACE(module, "run {}", run);
    if (run == 3) module.freeze();
  }
  EXPECT_EQ(messages(Reader(path + ".1")), Lines{"run 1"});
  EXPECT_EQ(messages(Reader(path + ".2")), Lines{"run 2"});
  EXPECT_EQ(messages(Reader(path + ".3")), Lines{"run 3"});
  EXPECT_NE(access((path + ".4").c_str(), F_OK), 0);
  EXPECT_EQ(messages(Reader(path)), Lines{"run 5"});
  EXPECT_EQ(Reader(path).info().origin, Origin::kClosed);
}

TEST(FlightFile, ACrashLoopLeavesTheFirstCrashAndTheNewest) {
  const ScratchFolder folder;
  for (int run = 1; run <= 30; ++run) crash_after(folder / "f", run);
  EXPECT_EQ(folder_entries(folder.path()), (Lines{"f", "f.1", "f.2", "f.3", "f.4"}));
  EXPECT_EQ(last_messages(folder), (Lines{"run 30", "run 1", "run 27", "run 28", "run 29"}));

  std::filesystem::remove(folder / "f.2");
  crash_after(folder / "f", 31);
  EXPECT_EQ(last_messages(folder), (Lines{"run 31", "run 1", "run 28", "run 29", "run 30"}));
}

TEST(FlightFile, ACrashLoopLeavesOtherFilesAlone) {
  const ScratchFolder folder;
  crash_after(folder / "f", 0);
  std::filesystem::rename(folder / "f", folder / "f.20250301");
  write_file_atomically(folder / "f.2", "mine");
  write_file_atomically(folder / "f.pid1", "mine");
  const Module neighbour(small_flight(folder / "f.3"));
  for (int run = 1; run <= 10; ++run) crash_after(folder / "f", run);
  EXPECT_EQ(folder_entries(folder.path()),
            (Lines{"f", "f.1", "f.2", "f.20250301", "f.3", "f.4", "f.5", "f.6", "f.pid1"}));
  EXPECT_EQ(read_file(folder / "f.2", kKiB), "mine");
  EXPECT_EQ(Reader(folder / "f.3").info().origin, Origin::kRunning);
  EXPECT_EQ(messages(Reader(folder / "f.6")), Lines{"run 9"});
}

TEST(FlightFile, OfModulesThatStartTogetherOnlyOneGetsThePath) {
  constexpr std::uint32_t kRivals = 4;
  for (int round = 0; round < 60; ++round) {
    const ScratchFolder folder;
    const std::string path = folder / "f";
    const bool after_freeze = round % 3 == 2;
    if (round % 3 != 0) {
      Module earlier(small_flight(path));
      if (after_freeze) earlier.freeze();
    }
    std::array<std::optional<Module>, kRivals> modules;
    std::latch all_ready(kRivals);
    run_threads(kRivals, [&](std::uint32_t rival) {
      all_ready.arrive_and_wait();
      try {
        modules[rival].emplace(small_flight(path));
        TARE_TRACE(*modules[rival], "started");
      } catch (const UsageError& error) {
        EXPECT_NE(std::string(error.what()).find("a running process"), std::string::npos);
      }
    });
    ASSERT_EQ(std::ranges::count_if(modules, [](auto& module) { return module.has_value(); }), 1);
    ASSERT_EQ(last_messages(folder), (after_freeze ? Lines{"started", ""} : Lines{"started"}));
  }
}

TEST(Dump, ASeriesKeepsItsFirstAndNewestAndNoUnfinishedOne) {
  const ScratchFolder folder;
  Module module(small_flight(""));
  const std::string path = folder / "d";
  const pid_t child = start_child([&] {
    const rlimit one_header{sizeof(FileHeader), sizeof(FileHeader)};
    setrlimit(RLIMIT_FSIZE, &one_header);
    signal(SIGXFSZ, [](int) { _exit(3); });
    TARE_TRACE(module, "cut short");
    static_cast<void>(module.dump(path.c_str()));
  });
  ASSERT_EQ(wait_for_child(child), 3);
  ASSERT_EQ(folder_entries(folder.path()).size(), 1U);
  for (int number = 1; number <= 9; ++number) {
    TARE_TRACE(module, "{}", number);
    ASSERT_TRUE(module.dump(path.c_str()));
  }
  EXPECT_EQ(last_messages(folder), (Lines{"9", "1", "6", "7", "8"}));
}

TEST(Dump, ThreadsThatRaceForOnePathAllSucceedWithinTheBound) {
  const ScratchFolder folder;
  Module module(small_flight(""));
  const std::string path = folder / "d";
  TARE_TRACE(module, "first");
  ASSERT_TRUE(module.dump(path.c_str()));
  TARE_TRACE(module, "later");
  run_threads(4, [&](std::uint32_t) {
    for (int count = 0; count < 25; ++count) EXPECT_TRUE(module.dump(path.c_str())) << errno;
  });
  for (int count = 0; count < 4; ++count) ASSERT_TRUE(module.dump(path.c_str()));
  EXPECT_EQ(last_messages(folder), (Lines{"later", "first", "later", "later", "later"}));
}

TEST(FlightFile, OnlyAnExitWithZeroClosesAModuleThatIsNeverDestroyed) {
  for (const auto end : std::array<void (*)(int), 2>{exit, _exit}) {
    for (const int status : {0, 1}) {
      const ScratchFolder folder;
      expect_child_ends(status, [&] {
        const Module module(small_flight(folder / "f"));
        end(status);
      });
      EXPECT_EQ(Reader(folder / "f").info().origin,
                status == 0 ? Origin::kClosed : Origin::kCrashed);
    }
  }
}

class Children : public testing::Test {
 protected:
  // The child traces `number`, and then runs `end`.
  pid_t start(int number, const std::function<void()>& end) {
    return start_child([&] {
      TARE_TRACE(*module_, "child {}", number);
      end();
    });
  }

  pid_t crash(int number) {
    const pid_t child = start(number, [] { raise(SIGKILL); });
    EXPECT_EQ(wait_for_child(child), 128 + SIGKILL);
    return child;
  }

  std::string file_of(pid_t child) const { return folder_ / "f.pid" + std::to_string(child); }

  Lines sorted_messages() const {
    Lines lines = last_messages(folder_);
    std::sort(lines.begin(), lines.end());
    return lines;
  }

  const ScratchFolder folder_;
  std::optional<Module> module_{small_flight(folder_ / "f")};
};

TEST_F(Children, ThatExitWellLeaveNoFile) {
  const std::vector<std::function<void()>> ends{[] { exit(0); }, [] { _exit(0); }, [] { _Exit(0); },
                                                [] { quick_exit(0); }, [&] { module_.reset(); }};
  for (const auto& end : ends) {
    EXPECT_EQ(wait_for_child(start(0, end)), 0);
    EXPECT_EQ(folder_entries(folder_.path()), Lines{"f"});
  }
  EXPECT_EQ(Reader(folder_ / "f").info().origin, Origin::kRunning);
}

TEST_F(Children, ThatExitWithAnErrorKeepTheirTraceThoughTheModuleIsDestroyed) {
  const pid_t as_static = start(1, [&] {
    static std::optional<Module>& module = module_;
    std::atexit([] { module.reset(); });
    exit(1);
  });
  EXPECT_EQ(wait_for_child(as_static), 1);
  const pid_t as_local = start(2, [&] {
    module_.reset();
    // A grandchild that fails must not restore the child's file.
    EXPECT_EQ(wait_for_child(start_child([] { exit(3); })), 3);
    exit(folder_entries(folder_.path()).size() == 2 ? 2 : 99);
  });
  EXPECT_EQ(wait_for_child(as_local), 2);
  const pid_t clean = start(3, [&] {
    module_.reset();
    exit(0);
  });
  EXPECT_EQ(wait_for_child(clean), 0);
  module_.reset();
  EXPECT_EQ(sorted_messages(), (Lines{"", "child 1", "child 2"}));
}

TEST_F(Children, KeepTheirTraceIfAHandlerOfQuickExitCrashes) {
  const pid_t child = start(1, [] {
    std::at_quick_exit([] { raise(SIGKILL); });
    quick_exit(0);
  });
  EXPECT_EQ(wait_for_child(child), 128 + SIGKILL);
  module_.reset();
  EXPECT_EQ(sorted_messages(), (Lines{"", "child 1"}));
}

TEST_F(Children, ThatExecLeaveNoFile) {
  constexpr const char* kShell = "/bin/sh";
  constexpr const char* kScript = "exit ${CODE-7}";
  const std::array<const char*, 4> words{"sh", "-c", kScript, nullptr};
  const std::array<const char*, 2> variables{"CODE=8", nullptr};
  const auto* argv = const_cast<char* const*>(words.data());
  const auto* environment = const_cast<char* const*>(variables.data());
  const std::vector<std::pair<int, std::function<void()>>> ends{
      {7, [&] { execl(kShell, "sh", "-c", kScript, nullptr); }},
      {7, [&] { execlp("sh", "sh", "-c", kScript, nullptr); }},
      {8, [&] { execle(kShell, "sh", "-c", kScript, nullptr, environment); }},
      {7, [&] { execv(kShell, argv); }},
      {7, [&] { execvp("sh", argv); }},
      {8, [&] { execve(kShell, argv, environment); }},
      {8, [&] { execvpe("sh", argv, environment); }},
      {8, [&] { fexecve(open(kShell, O_RDONLY), argv, environment); }}};
  // A sanitizer or an emulator may have a thread of its own, and the file then goes a little later.
  const int threads = wait_for_child(start_child([] {
    _exit(static_cast<int>(
        std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"))));
  }));
  for (const auto& [code, end] : ends) {
    EXPECT_EQ(wait_for_child(start(0, end)), code);
    EXPECT_EQ(folder_entries(folder_.path()).size(), threads == 1 ? 1U : 2U);
  }
  module_.reset();
  EXPECT_EQ(folder_entries(folder_.path()), Lines{"f"});
}

TEST_F(Children, KeepTheirTraceIfExecFails) {
  const pid_t child = start(1, [&] {
    ASSERT_EQ(execl("/absent", "absent", nullptr), -1);
    TARE_TRACE(*module_, "errno {}", errno);
    _exit(127);
  });
  EXPECT_EQ(wait_for_child(child), 127);
  module_.reset();
  const Reader reader(file_of(child));
  EXPECT_EQ(messages(reader), (Lines{"child 1", "errno " + std::to_string(ENOENT)}));
  EXPECT_EQ(reader.info().origin, Origin::kCrashed);
}

TEST_F(Children, KeepAFrozenTrace) {
  const pid_t child = start(1, [&] { module_->freeze(); });
  EXPECT_EQ(wait_for_child(child), 0);
  module_.reset();
  EXPECT_EQ(messages(Reader(file_of(child))), Lines{"child 1"});
}

TEST_F(Children, ThatCrashLeaveTheFirstAndTheNewest) {
  // The last to crash has the oldest event of all.
  const pid_t idle = start(0, [] { raise(SIGSTOP); });
  ASSERT_EQ(waitpid(idle, nullptr, WUNTRACED), idle);
  for (int number = 1; number <= 9; ++number) {
    EXPECT_EQ(messages(Reader(file_of(crash(number)))).size(), 1U);
    EXPECT_LE(folder_entries(folder_.path()).size(), 2U + 4 + 1);
    for (int clean = 0; clean < 5; ++clean) EXPECT_EQ(wait_for_child(start(-1, [] {})), 0);
  }
  EXPECT_EQ(Reader(file_of(idle)).info().origin, Origin::kRunning);
  kill(idle, SIGKILL);
  EXPECT_EQ(wait_for_child(idle), 128 + SIGKILL);
  module_.reset();
  EXPECT_EQ(sorted_messages(), (Lines{"", "child 0", "child 1", "child 8", "child 9"}));
}

TEST_F(Children, ThatSkipTheForkHandlersCloseNothingOfTheParents) {
  const auto child = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (child == 0) _exit(0);
  EXPECT_EQ(wait_for_child(child), 0);
  const std::string bytes = read_file(folder_ / "f", kMiB);
  EXPECT_EQ(get<FileHeader>(reinterpret_cast<const std::byte*>(bytes.data())).flags, 0U);
}

TEST(FlightFile, ADaemonsParentHasNotCrashedButTheDaemonCan) {
  const ScratchFolder folder;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  expect_child_ends(0, [&] {
    Module module(small_flight(folder / "f"));
    TARE_TRACE(module, "parent");
    ASSERT_EQ(daemon(1, 1), 0);
    TARE_TRACE(module, "daemon");
    raise(SIGKILL);
  });
  close(ends[1]);
  char none = 0;
  EXPECT_EQ(read(ends[0], &none, 1), 0);
  close(ends[0]);
  ASSERT_EQ(last_messages(folder), (Lines{"parent", "daemon"}));
  EXPECT_EQ(Reader(folder / "f").info().origin, Origin::kClosed);
  // The dying daemon may close the pipe before its flight file.
  const std::string of_daemon = folder / folder_entries(folder.path())[1];
  while (Reader(of_daemon).info().origin == Origin::kRunning) std::this_thread::yield();
  EXPECT_EQ(Reader(of_daemon).info().origin, Origin::kCrashed);
}

}  // namespace
}  // namespace tare::compact
