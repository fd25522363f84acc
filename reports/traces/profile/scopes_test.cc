// Profiles of compact traces, and the kw folders that are decoded from them.

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "runtime/base/random.h"
#include "tracers/compact/trace.h"

namespace tare::profile {
namespace {

using compact::Module;

class Scopes : public decode::Decode {
 protected:
  ~Scopes() override { compact::set_task(compact::kThreadTask); }

  // The rows of the file `trace`, as "TASK: +entry -return".
  std::string rows() const {
    std::string text;
    const auto document = parse_json(shell("profile --full --json trace").out);
    for (const Json& thread : document["threads"]) {
      text += (text.empty() ? "" : " ") + thread["task"].dump() + ":";
      for (const Json& row : thread["rows"]) {
        if (row["action"] == "exit") continue;
        text += (row["action"] == "entry" ? " +" : " -") + row["name"].text();
      }
    }
    return text;
  }

  void expect_the_same_from_a_kw_folder() const {
    ASSERT_EQ(shell("rm -rf kw; decode trace --format kw --out kw").exit_code, 0);
    for (const std::string flag : {"--full", "--summary", "--folded"}) {
      const Call direct = shell("profile trace " + flag);
      EXPECT_EQ(direct.exit_code, 0) << direct.err;
      EXPECT_NE(direct.out, "");
      // A kw folder can't hold a comma in a name.
      const std::string commas = flag == "--summary" ? "" : R"( | sed 's/\\x2c/,/g')";
      EXPECT_TRUE(direct.out == shell("profile kw " + flag + commas).out) << flag;
    }
  }
};

// "+name" is an entry and "-name" a return, as Task::scope emits them.
void emit_scopes(Module& module, TaskId task, const std::string& words) {
  static constinit compact::Site entry{.format = "{}", .name = compact::kScopeEntryName};
  static constinit compact::Site exit{.format = "{}", .name = compact::kScopeReturnName};
  compact::set_task(task);
  for (const std::string& word : split(words, ' ')) {
    module.emit(word[0] == '+' ? entry : exit, word.substr(1));
  }
}

TEST_F(Scopes, AreMendedUntilTheyNest) {
  Module module({});
  emit_scopes(module, 9, "+a -a -inner");
  emit_scopes(module, 4, "+a +b +c -a +open -stray +a,\nb +");
  emit_scopes(module, 9, "+a -a -outer");
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  EXPECT_EQ(rows(),
            "4: +a +b +c -c -b -a +open +a,\\nb +(unnamed) "
            "9: +outer +inner +a -a -inner +a -a -outer");
  EXPECT_CONTAINS(shell("profile --summary trace").out, "a\\x2c\\nb,");
  const std::string notices = shell("profile --summary trace").err;
  for (const char* notice : {"2 call(s) began before", "2 call(s) have no return",
                             "1 return(s) left out", "3 call(s) are still open"}) {
    EXPECT_CONTAINS(notices, notice);
  }
  expect_the_same_from_a_kw_folder();
  EXPECT_EQ(shell("head -n 3 kw/1.csv | cut -d, -f3 | uniq | wc -l").out, "1\n");
  EXPECT_EQ(shell("ls -A kw").out, "0.csv\n1.csv\n");
  EXPECT_EQ(shell("profile --folded --task 9 trace").out, shell("profile --folded kw/1.csv").out);
}

TEST_F(Scopes, ACallWhoseEntryHasAgedOutStillHoldsItsCallees) {
  Module module({.budget_bytes = 256 * kKiB});
  {
    TARE_SCOPE(module, "run");
    for (int count = 0; count < 100'000; ++count) {
      TARE_SCOPE(module, "step");
    }
  }
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  const Call call = shell("profile --folded trace | cut -d' ' -f1");
  EXPECT_EQ(call.out, "run\nrun;step\n");
  EXPECT_CONTAINS(call.err, "this is part of the run");
  expect_the_same_from_a_kw_folder();
}

TEST_F(Scopes, RandomEventsGiveAFolderThatNests) {
  Random random(7);
  Module module({.budget_bytes = 16 * kKiB});
  for (int count = 0; count < 5000; ++count) {
    emit_scopes(module, 1 + random.below(30),
                {"+-"[random.below(2)], static_cast<char>('a' + random.below(3))});
  }
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  Strings stack;
  for (const std::string& word : split(rows(), ' ')) {
    if (word.ends_with(':')) stack.clear();
    if (word[0] == '+') stack.push_back(word.substr(1));
    if (word[0] != '-') continue;
    ASSERT_TRUE(!stack.empty() && stack.back() == word.substr(1));
    stack.pop_back();
  }
  expect_the_same_from_a_kw_folder();
}

TEST_F(Scopes, AFolderIsWholeOrRefused) {
  Module module({});
  TARE_TRACE(module, "no scope");
  ASSERT_TRUE(module.dump(path("plain").c_str()));
  EXPECT_CONTAINS(shell("decode plain --format kw --out none").err, "no scopes were found");
  EXPECT_EQ(shell("profile --full none").exit_code, 0);

  for (int count = 0; count < 1000; ++count) emit_scopes(module, 1, "+a -a");
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  decompress_dump("trace");
  expect_refusal("decode trace --format kw", "--out");
  expect_refusal("decode trace --format kw --out none", "not empty");
  expect_refusal("ulimit -f 1; decode trace --format kw --out full", "cannot write");
  EXPECT_EQ(shell("ls -A full").out, "");
  expect_refusal("mkdir none/.tare-unfinished; profile --full none", "has not finished");

  const Call cut = shell("head -c 16384 trace >cut; profile --summary cut");
  EXPECT_EQ(cut.exit_code, 1);
  EXPECT_CONTAINS(cut.err, "cut is damaged");
}

}  // namespace
}  // namespace tare::profile
