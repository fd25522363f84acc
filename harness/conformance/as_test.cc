#include "harness/conformance/as_test.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "harness/conformance/check.h"
#include "harness/conformance/own_process.h"
#include "harness/conformance/verdict.h"
#include "runtime/base/files.h"
#include "runtime/base/integers.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::conformance {
namespace {

// Set in the process that is to run the check.
constexpr const char* kSeedVariable = "TARE_CHECK_SEED";
constexpr std::size_t kErrorBytesShown = 2 * kKiB;

// This program's own command, without the flags that would make GoogleTest repeat, shard or write a
// report.
Strings arguments_for_current_test() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string all = read_file("/proc/self/cmdline", 16 * kMiB);
  Strings words;
  for (std::size_t at = 0; at < all.size(); at += words.back().size() + 1) {
    words.emplace_back(all.c_str() + at);
  }
  words.front() = own_program_path();
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest_"); });
  words.push_back(fmt::format("--gtest_filter={}.{}", test.test_suite_name(), test.name()));
  return words;
}

Strings environment_for(std::uint64_t seed, const std::string& folder) {
  Strings variables = own_environment();
  for (const char* start : {"GTEST_", "TEST_", "XML_OUTPUT_FILE=", "TMPDIR="}) {
    std::erase_if(variables, [&](const std::string& each) { return each.starts_with(start); });
  }
  variables.push_back(fmt::format("{}={}", kSeedVariable, seed));
  variables.push_back("TMPDIR=" + folder);
  return variables;
}

// Starts this program again, to run just the current test's check.
Verdict run_in_own_process(const Check& check, std::uint64_t seed) {
  const ScratchFolder folder;
  const auto [status, timed_out, output, errors] =
      run_program(arguments_for_current_test(),
                  {.environment = environment_for(seed, folder.path()), .leads_group = true},
                  check.time_limit_s);
  const std::string how = timed_out ? fmt::format("timed out after {} s", check.time_limit_s)
                          : status.signal != 0
                              ? fmt::format("was killed: {}", strsignal(status.signal))
                              : fmt::format("exited with code {}", status.code);
  const std::size_t shown_bytes = std::min(errors.size(), kErrorBytesShown);
  return judge(output,
               {!timed_out && status.code == 0, how, errors.substr(errors.size() - shown_bytes)});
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
    become_check(plugin, *check, parse_integer(given).value_or(0), before_body);
  }
  const Strings missing = missing_promises(pieces_of(check->promises, ','), plugin.promises);
  if (!missing.empty()) GTEST_SKIP() << "it does not promise " << join(missing);
  const std::int32_t flag = testing::GTEST_FLAG(random_seed);
  const std::uint64_t chosen = flag > 0 ? static_cast<std::uint64_t>(flag) : 1;
  const Verdict verdict = run_in_own_process(*check, chosen);
  if (verdict.result == CheckStatus::kSkip) GTEST_SKIP() << verdict.detail;
  if (verdict.result == CheckStatus::kFail) {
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
