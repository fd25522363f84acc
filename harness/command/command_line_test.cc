#include "harness/command/command_line.h"

#include <gtest/gtest.h>

#include <random>

#include "runtime/base/errors.h"
#include "runtime/base/process.h"

namespace tare::command {
namespace {

TEST(CommandLine, TellsANameFromAVariable) {
  EXPECT_EQ(split_name("traced=./app --trace").name, "traced");
  EXPECT_EQ(split_name("traced=./app --trace").text, "./app --trace");
  EXPECT_EQ(split_name("tuned=GOGC=50 sleep 1").text, "GOGC=50 sleep 1");
  EXPECT_EQ(split_name("A=sleep 1").name, "A");
  EXPECT_EQ(split_name("OLD=./app").name, "OLD");
  for (const char* text :
       {"GOGC=50 ./server", "SHELL=sh sleep 1", "A=1 B=2 sleep 1", "./a --b=c"}) {
    EXPECT_EQ(split_name(text).name, "") << text;
  }
}

TEST(CommandLine, StartsAShellOnlyWhereOneIsNeeded) {
  EXPECT_EQ(process_words("/bin/echo 'a b' \"\" x{n}", {{"n", "1 2"}}),
            (Strings{"/bin/echo", "a b", "", "x1 2"}));
  for (const char* text : {"/bin/echo a | cat", "A=1 /bin/echo", "/bin/echo $HOME", "exit 3"}) {
    EXPECT_EQ(process_words(text, {}).front(), "/bin/sh") << text;
  }
  EXPECT_THROW(process_words("echo 'open", {}), UsageError);
  EXPECT_FALSE(has_placeholder("echo ${n}", "n"));
}

TEST(CommandLine, AValueIsOneArgumentWhateverItHolds) {
  constexpr std::string_view kLetters = "a '\"$`;|&*()\\{}\n<>#~";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 60; ++trial) {
    std::string value = trial == 0 ? "$(echo no) {v}" : "x";
    for (int left = 6; left > 0; --left) value += kLetters[random() % kLetters.size()];
    const std::string one = "[" + value + "]";
    for (const std::string tail : {"", " | cat"}) {
      const Strings words =
          process_words("printf '[%s]' {v} \"{v}\" '{v}' {other}" + tail, {{"v", value}});
      EXPECT_EQ(run_program(words).output, one + one + one + "[{other}]") << tail;
    }
  }
}

}  // namespace
}  // namespace tare::command
