#include "harness/conformance/as_test.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "harness/conformance/check.h"
#include "harness/conformance/own_process.h"
#include "harness/conformance/verdict.h"
#include "runtime/base/clock.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::conformance {
namespace {

// Set in the process that is to run the check.
constexpr const char* kSeedVariable = "TARE_CHECK_SEED";
constexpr std::size_t kMostOutputBytes = 256 * kMiB;
constexpr std::size_t kErrorBytesShown = 2 * kKiB;

std::vector<char*> pointers_to(Strings& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// This program's own, but for what would make GoogleTest repeat, shard or write a report.
Strings arguments_for_current_test() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string all = read_file("/proc/self/cmdline", kMostOutputBytes);
  Strings words;
  for (std::size_t at = 0; at < all.size(); at += words.back().size() + 1) {
    words.emplace_back(all.c_str() + at);
  }
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest_"); });
  words.push_back(fmt::format("--gtest_filter={}.{}", test.test_suite_name(), test.name()));
  return words;
}

Strings environment_for(std::uint64_t seed, const std::string& folder) {
  Strings variables{fmt::format("{}={}", kSeedVariable, seed), "TMPDIR=" + folder};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    const auto is_ours = [&](std::string_view start) { return variable.starts_with(start); };
    if (std::ranges::none_of(std::array{"GTEST_", "TEST_", "XML_OUTPUT_FILE=", "TMPDIR="},
                             is_ours)) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

// In a process group of its own, with its output in the folder's files "out" and "err".
pid_t start_again(std::uint64_t seed, const std::string& folder) {
  Strings arguments = arguments_for_current_test();
  Strings variables = environment_for(seed, folder);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int kFlags = O_WRONLY | O_CREAT | O_APPEND;
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder + "/out").c_str(), kFlags, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder + "/err").c_str(), kFlags, 0600);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, std::filesystem::read_symlink("/proc/self/exe").c_str(), &files,
                  &attributes, pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "posix_spawn");
  return child;
}

Fate await_end(pid_t child, unsigned time_limit_s) {
  const std::uint64_t deadline_ns = monotonic_ns() + time_limit_s * kNsPerSecond;
  siginfo_t end{};
  // It is not reaped yet, so its group's ID can't pass to another before the kill.
  while (waitid(P_PID, static_cast<id_t>(child), &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         end.si_pid == 0 && monotonic_ns() < deadline_ns) {
    usleep(2000);
  }
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
  if (end.si_pid == 0) return {.how = fmt::format("timed out after {} s", time_limit_s)};
  if (end.si_code != CLD_EXITED)
    return {.how = fmt::format("was killed: {}", strsignal(end.si_status))};
  return {end.si_status == 0, fmt::format("exited with code {}", end.si_status)};
}

Verdict run_apart(const Check& check, std::uint64_t seed) {
  std::string folder = testing::TempDir() + "/tare-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return {Saying::kFail, folder + ": " + std::strerror(errno)};
  Fate fate = await_end(start_again(seed, folder), check.time_limit_s);
  fate.errors = read_file(folder + "/err", kMostOutputBytes);
  fate.errors.erase(0, fate.errors.size() - std::min(fate.errors.size(), kErrorBytesShown));
  const std::string output = read_file(folder + "/out", kMostOutputBytes);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return judge(output, fate);
}

class RegisteredCheck : public testing::Test {
 public:
  explicit RegisteredCheck(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

}  // namespace

void run_as_test(const Plugin& plugin, std::string_view name,
                 const std::function<void()>& before_body) {
  const Check* check = find_check(plugin, name);
  ASSERT_NE(check, nullptr) << "there is no check " << name;
  if (const char* given = std::getenv(kSeedVariable)) {
    become_check(plugin, *check, std::strtoull(given, nullptr, 10), before_body);
  }
  const Strings missing = missing_promises(pieces_of(check->promises, ','), plugin.promises);
  if (!missing.empty()) GTEST_SKIP() << "it does not promise " << join(missing);
  const std::int32_t flag = testing::GTEST_FLAG(random_seed);
  const std::uint64_t chosen = flag > 0 ? static_cast<std::uint64_t>(flag) : 1;
  const Verdict verdict = run_apart(*check, chosen);
  if (verdict.result == Saying::kSkip) GTEST_SKIP() << verdict.detail;
  if (verdict.result == Saying::kFail) {
    FAIL() << check->requirement << "\nWith --gtest_random_seed=" << chosen << ": "
           << verdict.detail;
  }
}

void register_tests(const Plugin& plugin, const std::function<void()>& before_body) {
  // A filter would read a hyphen as the start of what it excludes.
  std::string suite = fmt::format("{}/{}", plugin.suite->kind, plugin.name);
  std::replace(suite.begin(), suite.end(), '-', '_');
  for (const Check& check : plugin.suite->checks) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory.
    testing::RegisterTest(
        suite.c_str(), check.name, plugin.name.c_str(), nullptr, __FILE__, __LINE__,
        [&] { return new RegisteredCheck([&] { run_as_test(plugin, check.name, before_body); }); });
  }
}

int run_registered_tests(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

}  // namespace tare::conformance
