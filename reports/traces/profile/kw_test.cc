#include <algorithm>
#include <filesystem>
#include <map>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "reports/traces/profile/call_times.h"
#include "reports/traces/profile/kw_rows.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"

namespace tare::profile {
namespace {

class Kw : public decode::Decode {
 protected:
  void write(const std::string& name, const std::string& text) const {
    make_folders(folder_of(path(name)));
    write_file_atomically(path(name), text);
  }

  std::string printed(const std::string& arguments) const {
    const Call call = shell("profile " + arguments);
    EXPECT_EQ(call.exit_code, 0) << call.err;
    return call.out;
  }

  // Each subfolder of `data` has a trace/, and the full.txt and summary.txt of kw's own profiler.
  void expect_what_kw_prints(const std::string& data) const {
    std::size_t cases = 0;
    for (const auto& entry : std::filesystem::directory_iterator(data)) {
      if (!entry.is_directory()) continue;
      ++cases;
      const std::string trace = shell_line({entry.path() / "trace"});
      std::string full = read_file(entry.path() / "full.txt", kMiB);
      if (entry.path().filename() == "thread_gap") {  // The thread that kw loses.
        full += "Thread nr. 2\n###############\n--> late\n  2.000 milliseconds\n<-- late\n\n";
      }
      EXPECT_EQ(printed("--full " + trace), full);
      const std::string summary = shell_line({entry.path() / "summary.txt"});
      EXPECT_EQ(printed("--summary " + trace), shell("sort -t, -k2,2nr " + summary).out);
    }
    EXPECT_GT(cases, 0U);
  }
};

constexpr const char* kNestedRows =
    "entry,main,1000\nentry,a;b,501999\nentry,a;b,502998\nreturn,a;b,2502998\nreturn,other,"
    "2504998\n"
    "entry,die,2504998\nexit,die,2000002504998\n";

TEST_F(Kw, TheSampleGivesWhatKwPrints) {
  expect_what_kw_prints(TARE_SOURCE_DIR "/reports/traces/profile/fixtures");
}

TEST_F(Kw, EveryRealFolderGivesWhatKwPrints) {
  const std::string data = TARE_TEST_DATA "/kw";
  if (!is_folder(data)) GTEST_SKIP() << "TARE_TEST_DATA has no kw folders";
  expect_what_kw_prints(data);
}

TEST_F(Kw, EachProfileOfASmallFolder) {
  write("run/0.csv", kNestedRows);
  EXPECT_EQ(printed("--full run"),
            "Thread nr. 0\n###############\n--> main\n  .500 milliseconds\n  --> a;b\n"
            "    0 milliseconds\n    --> a;b\n      2.000 milliseconds\n    <-- a;b\n"
            "    .002 milliseconds\n  <-- other\n  0 milliseconds\n  --> die\n"
            "    2000000.000 milliseconds\n<---- die\n\n");
  EXPECT_EQ(printed("--summary run"), "die,2000000000000\na;b,2002999\nmain,500999\n");
  EXPECT_EQ(printed("--folded run"),
            "main 500999\nmain;a:b 2999\nmain;a:b;a:b 2000000\nmain;die 2000000000000\n");
  EXPECT_EQ(printed("--summary --full ."), printed("--full run/0.csv") + printed("--summary run/"));

  const auto document = parse_json(printed("--full --summary --folded --json run"));
  EXPECT_EQ(document["summary"][1],
            parse_json(R"({"calls":2,"name":"a;b","self_ns":2002999,"total_ns":2002999})"));
  EXPECT_EQ(document["summary"][2]["total_ns"], 2000002503998);
  EXPECT_EQ(document["stacks"][1], parse_json(R"({"self_ns":2999,"stack":["main","a;b"]})"));
  EXPECT_EQ(
      document["threads"][0]["rows"][3],
      parse_json(
          R"({"action":"return","depth":2,"name":"a;b","since_last_ns":2000000,"time_ns":2502998})"));
  EXPECT_EQ(document["totals"]["rows"], 7);
}

TEST_F(Kw, GapsEmptyFilesAndWindowsHabitsLoseNothing) {
  write("run/0.csv", "");
  write("run/10.csv",
        "\xef\xbb\xbf"
        "entry,f,0\r\n\r\n  \nreturn,f,1000000");
  write("run/9.csv", "entry,g,5\n");
  write("run/notes.csv", "none");
  const Call call = shell("profile --full run");
  EXPECT_EQ(call.out,
            "Thread nr. 0\n###############\n\nThread nr. 1\n###############\n\n"
            "Thread nr. 9\n###############\n--> g\n\n"
            "Thread nr. 10\n###############\n--> f\n  1.000 milliseconds\n<-- f\n\n");
  EXPECT_CONTAINS(call.err, "notes.csv is left out");
  EXPECT_CONTAINS(call.err, "1 call(s) are still open");
  EXPECT_EQ(printed("--summary run"), "f,1000000\n");
}

TEST_F(Kw, RowsThatDoNotNestOrGoBackInTime) {
  write("run/0.csv",
        "return,early,0\nentry,f,1000000\nexit,f,500000\nreturn,f,499999\nentry,g,600000\n"
        "entry,h,700000\n");
  const Call call = shell("profile --full --summary run");
  EXPECT_EQ(call.out,
            "Thread nr. 0\n###############\n<-- early\n1.000 milliseconds\n--> f\n"
            "  -.500 milliseconds\n<-- f\n  0 milliseconds\n<-- f\n.100 milliseconds\n--> g\n"
            "  .100 milliseconds\n  --> h\n\ng,100000\nf,-500000\n");
  EXPECT_CONTAINS(call.err, "2 return(s) have no open call");
  EXPECT_CONTAINS(call.err, "2 row(s) are earlier");
  EXPECT_EQ(printed("--folded run"), "g 100000\n");

  for (const char* name : {"big/0.csv", "big/1.csv", "big/2.csv"}) {
    write(name, "entry,f,0\nreturn,f,9223372036854775807\n");
  }
  EXPECT_EQ(printed("--summary big"), "f,27670116110564327421\n");
}

TEST_F(Kw, ABadRowIsNamedBeforeAnythingIsPrinted) {
  std::string good;
  for (int call = 0; call < 5000; ++call) good += "entry,f,1\nreturn,f,2\n";
  write("run/0.csv", good);
  const std::map<std::string, std::string> causes{
      {"entry,f", "'entry,f' has 2 field(s)"},
      {"entry,f,g,1", "'entry,f,g,1' has 4 field(s)"},
      {"entry;f;1", "'entry;f;1' has 1 field(s)"},
      {"call,f,1", "the action 'call'"},
      {"entry,,1", "the function has no name"},
      {"entry,f,", "the time ''"},
      {"entry,f,-0", "the time '-0'"},
      {"entry,f,1.7E+18", "the time '1.7E+18'"},
      {"entry,f,9223372036854775808", "the time '9223372036854775808'"},
      {"entry,f,1\rentry,f,2", "lines must end in LF"},
      {std::string("e\0n\0", 4), "has a NUL byte"},
      {std::string(kMiB, 'x'), "the row is longer than 64 KiB"}};
  for (const auto& [row, cause] : causes) {
    write("run/1.csv", good + "\n" + row + "\n");
    expect_refusal("profile --full run", "run/1.csv:10002: " + cause);
  }
}

TEST_F(Kw, AWrongCallIsRefused) {
  write("runs/a/0.csv", kNestedRows);
  write("runs/b/0.csv", kNestedRows);
  expect_refusal("profile runs/a", "--full, --summary or --folded");
  expect_refusal("profile --full", "needs a kw tracing folder");
  expect_refusal("profile --full --folded runs/a", "give it alone");
  expect_refusal("profile --full --task 1 runs/a", "for a compact trace");
  expect_refusal("profile --full absent", "absent");
  expect_refusal("profile --full runs", "such as runs/b");
  expect_refusal("profile --full runs/a >/dev/full", "No space");
  expect_refusal("cp runs/a/0.csv runs/a/00.csv; profile --full runs/a", "are both thread 0");
  expect_refusal("mkfifo runs/b/1.csv; profile --full runs/b", "not a regular file");
}

// Long names put rows across the reader's blocks.
TEST_F(Kw, RandomRowsAddUpAsAPlainModelSays) {
  Random random(5);
  for (int round = 0; round < 20; ++round) {
    std::string text;
    std::vector<std::string> stack;
    std::map<std::string, std::int64_t> by_name;
    std::map<std::string, std::int64_t> by_stack;
    std::int64_t now = 1'697'650'714'354'383'739;
    for (int row = 0; row < 400; ++row) {
      const std::int64_t step = std::int64_t{1} + random.below(1'000'000);
      now += step;
      if (!stack.empty()) by_name[stack.back()] += step;
      if (!stack.empty()) by_stack[join(stack, ";")] += step;
      const std::string name(1 + 700 * random.below(3), 'a');
      const std::uint64_t kind = random.below(20);
      text += (kind < 10   ? "entry,"
               : kind < 19 ? "return,"
                           : "exit,") +
              name + "," + std::to_string(now) + std::array{"\n", "\r\n", "\n\n"}[random.below(3)];
      if (kind < 10) stack.push_back(name);
      if (kind >= 10 && !stack.empty()) stack.resize(kind < 19 ? stack.size() - 1 : 0);
    }
    write("0.csv", text);
    CallTimes times(true);
    read_kw_rows(path("0.csv"), [&](const decode::CallRow& row) { times.add(row); });
    for (const FunctionTime& line : times.summary()) {
      by_name[std::string(line.name)] -= static_cast<std::int64_t>(line.self_ns);
    }
    times.for_each_stack([&](std::span<const std::string_view> names, Nanoseconds self_ns) {
      by_stack[join({names.begin(), names.end()}, ";")] -= static_cast<std::int64_t>(self_ns);
    });
    for (const auto& [name, rest] : by_name) ASSERT_EQ(rest, 0) << round;
    for (const auto& [names, rest] : by_stack) ASSERT_EQ(rest, 0) << round;
  }
}

TEST_F(Kw, AnyDamageIsReadOrRefusedAtItsLine) {
  Random random(6);
  int refusals = 0;
  for (int round = 0; round < 150; ++round) {
    std::string text = kNestedRows;
    const std::size_t at = random.below(text.size());
    text[at] = std::string_view(",\n\r 9-x\xff\0", 9)[random.below(9)];
    write("0.csv", text);
    try {
      read_kw_rows(path("0.csv"), [](const decode::CallRow& row) { EXPECT_GE(row.time_ns, 0); });
    } catch (const UsageError& error) {
      ++refusals;
      const std::string_view before = std::string_view(text).substr(0, at);
      const auto line = 1 + std::count(before.begin(), before.end(), '\n');
      const auto named = std::stol(std::string(error.what()).substr(path("0.csv:").size()));
      EXPECT_TRUE(named == line || (text[at] == '\n' && named == line + 1)) << error.what();
    }
  }
  EXPECT_GT(refusals, 50);
  EXPECT_LT(refusals, 150);
}

}  // namespace
}  // namespace tare::profile
