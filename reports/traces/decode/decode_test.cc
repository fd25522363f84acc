#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <limits>
#include <thread>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "reports/traces/decode/times.h"
#include "tracers/compact/trace.h"

namespace tare::decode {
namespace {

using compact::Module;

void dump_every_type(const std::string& path) {
  Module module({.name = "ty\"pes\x1b"});
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  TARE_TRACE(module, "{} {} {} {:x} {} {}", ~std::uint64_t{0},
             std::numeric_limits<std::int64_t>::min(), std::int8_t{-5}, std::uint16_t{255}, true,
             reinterpret_cast<void*>(0x10));
  TARE_TRACE(module, "{} {} {} {} {}", 0.1F, 2.0, kInfinity, -kInfinity,
             std::numeric_limits<double>::quiet_NaN());
  TARE_TRACE(module, "\"{}\"\n\\ {} {} {}", std::string_view("a\n\x1b\0\xff\xc2\x9bé", 9), 'c',
             static_cast<const char*>(nullptr), module.client("web"));
  TARE_TRACE(module, "{} {} {}", std::string(300, 'x'), std::vector<unsigned char>(300, 0xab),
             (std::array<unsigned char, 2>{1, 2}));
  TARE_TRACE(module.on_cpu(), "nothing");
  TARE_TRACE(module, "{}", std::string(5000, 'y'));
  TARE_TRACE(module, "{}", std::vector<unsigned char>(5000, 0xcd));
  ASSERT_TRUE(module.dump(path.c_str()));
}

// Two tasks and a CPU, a millisecond or more apart.
void dump_story(const std::string& path) {
  Module module({.name = "story"});
  const compact::Client ann = module.client("ann");
  const compact::Client bob = module.client("bob");
  TARE_TRACE(module, "one {}", bob);
  usleep(1000);
  std::thread([&] { TARE_TRACE(module, "two {}", ann); }).join();
  usleep(1000);
  TARE_TRACE(module.on_cpu(), "three");
  usleep(1000);
  static constexpr std::array<std::string_view, 1> kFields{"who"};
  static compact::Site named{"src/named.cc", 7, "four {}", "fourth", kFields};
  module.emit(named, bob);
  ASSERT_TRUE(module.dump(path.c_str()));
}

constexpr int kMany = 20000;
void count_up(Module& module) {
  for (int number = 0; number < kMany; ++number) TARE_TRACE(module, "{} {}", number, "text");
}

void dump_many(const std::string& path) {
  Module module({.name = "many"});
  count_up(module);
  ASSERT_TRUE(module.dump(path.c_str()));
}

TEST(DecodeTimes, AreWrittenAndRead) {
  UtcFormatter utc;
  EXPECT_EQ(utc(1709251199000000001), "2024-02-29T23:59:59.000000001Z");
  EXPECT_EQ(utc(1709251200123456789), "2024-03-01T00:00:00.123456789Z");
  EXPECT_EQ(parse_utc(utc(~std::uint64_t{0})), ~std::uint64_t{0});
  for (const char* text : {"2024-03-01", "2024-03-01 00:00", "2024-02-29T18:30:00.0-05:30"}) {
    EXPECT_EQ(parse_utc(text), 1709251200000000000U) << text;
  }
  for (const char* text : {"", "2023-02-29", "2024-03-01T24:00", "2024-03-01T00:00:00.", "12:00"}) {
    EXPECT_FALSE(parse_utc(text)) << text;
  }
  EXPECT_EQ(parse_duration_ns("1.5 min"), 90'000'000'000U);
  EXPECT_EQ(parse_duration_ns("2ms"), 2'000'000U);
  EXPECT_FALSE(parse_duration_ns("2") || parse_duration_ns("-1s") || parse_duration_ns("s"));
}

TEST_F(Decode, TextIsOneEscapedLineAnEvent) {
  dump_every_type(path("trace"));
  const std::string text = messages("");
  EXPECT_CONTAINS(text, R"(18446744073709551615 -9223372036854775808 -5 ff true 0x10|)"
                        R"(0.1 2 inf -inf nan|"a\n\x1b\x00\xff\xc2\x9bé"\n\\ c (null) web|xxx)");
  EXPECT_CONTAINS(text, "|" + std::string(300, 'x') + " abab");
  EXPECT_CONTAINS(text,
                  "ab 0102|nothing|" + std::string(compact::kMaxStringBytes, 'y') + "[cut]|cd");
  EXPECT_CONTAINS(text, "cd[cut]|");
  EXPECT_CONTAINS(shell("decode trace").err, "7 readable, 0 aged out, 0 lost; 7 written");
}

TEST_F(Decode, JsonIsTypedAndExact) {
  dump_every_type(path("trace"));
  const Json document = parse_json(shell("decode trace --json").out);
  const Json& events = document["events"];
  const Strings lines = shell("decode trace --format json").lines();
  ASSERT_EQ(lines.size(), 7U);
  for (std::size_t at = 0; at < lines.size(); ++at) EXPECT_EQ(parse_json(lines[at]), events[at]);
  EXPECT_EQ(
      events[0]["fields"],
      parse_json(R"({"arg0":18446744073709551615,"arg1":-9223372036854775808,"arg2":-5,"arg3":255,)"
                 R"("arg4":true,"arg5":"0x10"})"));
  EXPECT_EQ(
      events[1]["fields"],
      parse_json(R"({"arg0":0.1,"arg1":2.0,"arg2":"Infinity","arg3":"-Infinity","arg4":"NaN"})"));
  EXPECT_EQ(
      events[2]["fields"],
      parse_json(
          R"({"arg0":"a\n\u001b\u0000\ufffd\u009b\u00e9","arg1":"c","arg2":null,"arg3":"web"})"));
  EXPECT_EQ(events[2]["raw"].dump(), R"({"arg0":"610a1b00ffc29bc3a9"})");
  EXPECT_EQ(events[2]["client"], "web");
  EXPECT_FALSE(events[3].contains("cut"));
  EXPECT_EQ(events[5]["cut"].dump(), R"(["arg0"])");
  EXPECT_EQ(events[6]["fields"]["arg0"].text().size(), 2 * compact::kMaxStringBytes);
  EXPECT_EQ(parse_utc(events[4]["time"].text()), events[4]["utc_ns"].whole());
  EXPECT_EQ(document["module"], "ty\"pes\x1b");
  EXPECT_EQ(document["totals"]["readable_events"], 7);
  EXPECT_TRUE(parse_json(shell("decode trace --json --grep absent").out)["events"].empty());
}

TEST_F(Decode, OrdersAndFilters) {
  dump_story(path("trace"));
  const Json events = parse_json(shell("decode trace --json").out)["events"];
  const auto of = [&](int event, const char* key) { return events[event][key].dump(); };
  const std::string first = "one bob|four bob|";
  const std::string second = "two ann|";
  EXPECT_EQ(messages(""), "one bob|two ann|three|four bob|");
  EXPECT_EQ(
      messages("--group-by task"),
      (events[0]["task"].whole() < events[1]["task"].whole() ? first + second : second + first) +
          "three|");
  EXPECT_EQ(messages("--group-by cpu"), "three|one bob|two ann|four bob|");
  EXPECT_EQ(messages("--group-by client"), "two ann|one bob|four bob|three|");
  EXPECT_EQ(messages("--task 4000000000," + of(0, "task")), first);
  EXPECT_EQ(messages("--cpu " + of(2, "cpu") + " --task " + of(1, "task")), "two ann|three|");
  EXPECT_EQ(messages("--client bob"), first);
  EXPECT_EQ(messages("--client bob --client ann --grep 'o a'"), second);
  EXPECT_EQ(messages("--source fourth --source decode_test.cc:" + of(2, "line")),
            "three|four bob|");
  EXPECT_EQ(messages("--source src/named.cc"), "four bob|");
  EXPECT_EQ(messages("--source amed.cc"), "");
  EXPECT_EQ(messages("--since " + of(1, "time") + " --until " + of(2, "time")), "two ann|three|");
  const auto gap_ns = events[3]["utc_ns"].whole() - events[2]["utc_ns"].whole();
  EXPECT_EQ(messages("--last " + std::to_string(gap_ns) + "ns"), "three|four bob|");
  EXPECT_EQ(messages("--last " + std::to_string(gap_ns - 1) + "ns"), "four bob|");
  EXPECT_EQ(events[3]["fields"].dump(), R"({"who":"bob"})");
  EXPECT_CONTAINS(shell("decode trace --client eve").err, "no client 'eve'");
}

TEST_F(Decode, SaysWhichEventsShareATime) {
  Module module({});
  const std::array numbers{0, 1, 2};
  TARE_TRACE_EACH(module, number, numbers, "{}", number);
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  const Call call = shell("decode trace --json");
  const Json document = parse_json(call.out);
  EXPECT_FALSE(document["events"][0].contains("shares_time"));
  EXPECT_EQ(document["events"][2]["shares_time"], true);
  EXPECT_EQ(document["totals"]["shared_time_events"], 2);
  EXPECT_CONTAINS(call.err, "2 event(s) are in batches");
  // Of events that have one time, only the last is the thread's last.
  EXPECT_EQ(messages("--since 2200-01-01"), "2|");
}

TEST_F(Decode, ShowsLevelsAndFiltersByThem) {
  Module module({});
  TARE_DEBUG(module, "debug");
  TARE_WARNING(module, "warning");
  TARE_ERROR(module, "error");
  TARE_TRACE(module, "plain");
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  EXPECT_EQ(messages("--level warning"), "warning|error|");
  EXPECT_EQ(messages("--level trace"), "debug|warning|error|");
  const Strings lines = shell("decode trace").lines();
  EXPECT_CONTAINS(lines.at(1), " [warning]: warning");
  EXPECT_EQ(lines.at(3).find('['), std::string::npos);
  const Json events = parse_json(shell("decode trace --json").out)["events"];
  EXPECT_EQ(events[2]["level"], "error");
  EXPECT_FALSE(events[3].contains("level"));
  EXPECT_CONTAINS(shell("decode trace --format perfetto").out, R"("level":"debug")");
  if (find_program("babeltrace2").empty()) return;
  EXPECT_CONTAINS(shell("decode trace --format ctf --out ctf && babeltrace2 -f loglevel ctf").out,
                  "TRACE_WARNING");
}

TEST_F(Decode, CountsTriggers) {
  Module module({.triggers = {.path = path("saved")}});
  ASSERT_TRUE(module.dump(path("before").c_str()));
  EXPECT_FALSE(parse_json(shell("decode before --json").out).contains("triggers"));
  module.trigger("slow");
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  const Call call = shell("decode trace --json");
  EXPECT_EQ(parse_json(call.out)["triggers"]["raised"], 1);
  EXPECT_CONTAINS(call.err, "triggers: 1 raised, ");
}

TEST_F(Decode, FindsClientsThatTheDictionaryHadNoRoomFor) {
  Module module({.dictionary_bytes = 4 * kKiB});
  const std::string long_name(300, 'n');
  for (int number = 0; number < 1000; ++number) module.client(std::to_string(number));
  for (const std::string& name : Strings{"999", "0", "998", long_name, "999"}) {
    TARE_TRACE(module, "{}", module.client(name));
  }
  ASSERT_TRUE(module.dump(path("trace").c_str()));
  const std::string cut = long_name.substr(0, compact::kMaxClientNameBytes) + "[cut]|";
  EXPECT_EQ(messages("--client 999 --client 0"), "999|0|999|");
  EXPECT_EQ(messages("--client " + long_name), cut);
  EXPECT_EQ(messages("--group-by client"), "0|999|999|998|" + cut);
  EXPECT_EQ(parse_json(shell("decode trace --json").out)["events"][2]["client"], "998");
  EXPECT_EQ(shell("decode trace --client 999").err.find("no client"), std::string::npos);
  EXPECT_CONTAINS(shell("decode trace --client 997").err, "no client '997'");
}

TEST_F(Decode, BabeltraceReadsTheSameEvents) {
  if (find_program("babeltrace2").empty()) GTEST_SKIP() << "babeltrace2 is not installed";
  dump_every_type(path("types"));
  dump_story(path("story"));
  dump_many(path("many"));
  const auto round_trip = [&](const std::string& name, const std::string& flags) {
    const Strings ours = shell("decode " + name + flags).lines();
    const Call call =
        shell("rm -rf ctf; decode " + name + flags + " --format ctf --out ctf 2>notices && " +
              "babeltrace2 --clock-gmt --clock-date --no-delta ctf");
    EXPECT_EQ(call.exit_code, 0) << call.err;
    const Strings theirs = call.lines();
    EXPECT_EQ(theirs.size(), ours.size());
    for (std::size_t at = 0; at < std::min(theirs.size(), ours.size()) && !HasFailure(); ++at) {
      const Strings word = split(ours[at], ' ');
      EXPECT_EQ(parse_utc(theirs[at].substr(1, 29)).value(), parse_utc(word[0]).value());
      EXPECT_CONTAINS(theirs[at], "( \"" + word[1] + "\" : ");
      EXPECT_CONTAINS(theirs[at], "context_id = " + word[2] + " }");
      EXPECT_CONTAINS(theirs[at], word[4] == "fourth:" ? word[4] : word[3]);
      if (name == "many") {
        EXPECT_CONTAINS(theirs[at], "{ arg0 = " + word[4] + ", arg1 = \"text\" }");
      }
    }
    return call.out;
  };
  const std::string types = round_trip("types", "");
  for (const char* fields :
       {"arg0 = 18446744073709551615, arg1 = -9223372036854775808, arg2 = -5, arg3 = 255, ",
        R"(arg4 = ( "true" : container = 1 ), arg5 = 0x10 })",
        "{ arg0 = 0.1, arg1 = 2, arg2 = inf, arg3 = -inf, arg4 = nan }",
        R"(arg0 = "a\n\e\\x00\\xff)", R"-(é", arg1 = "c", arg2 = "(null)", arg3 = "web" })-",
        R"(x", arg1 = { cut = 0, length = 300,)", R"(y[cut]" })", "{ cut = 1, length = 4000,",
        "[3999] = 0xCD ]", "arg2 = { cut = 0, length = 2, bytes = [ [0] = 0x1, [1] = 0x2 ] }"}) {
    EXPECT_CONTAINS(types, fields);
  }
  EXPECT_CONTAINS(round_trip("story", " --client bob"), R"({ who = "bob" })");
  EXPECT_EQ(round_trip("story", " --grep absent"), "");
  EXPECT_CONTAINS(round_trip("many", ""), "arg0 = 19999,");
}

TEST_F(Decode, ReadsAProcessAliveAndThenKilled) {
  const std::uint64_t before_s = std::time(nullptr);
  const pid_t child = fork_child([&] {
    Module module({.name = "child", .budget_bytes = 64 * kKiB, .flight_file = path("trace")});
    count_up(module);
    raise(SIGSTOP);
  });
  waitpid(child, nullptr, WUNTRACED);
  const Call live = shell("decode trace --json");
  kill_child(child);
  const Json alive = parse_json(live.out);
  const Json killed = parse_json(shell("decode trace --json").out);
  EXPECT_EQ(alive["origin"], "running");
  EXPECT_EQ(killed["origin"], "crashed");
  for (const Json& document : {alive, killed}) {
    const std::uint64_t aged_out = document["totals"]["aged_out_events"].whole();
    EXPECT_GT(aged_out, 0);
    EXPECT_EQ(aged_out + document["events"].size(), std::size_t{kMany});
    EXPECT_EQ(document["events"][0]["fields"]["arg0"], aged_out);
    EXPECT_EQ(document["events"].elements().back()["message"], "19999 text");
    EXPECT_EQ(document["damage"].dump(), "[]");
    EXPECT_GE(document["events"].elements().back()["utc_ns"].whole() / 1'000'000'000, before_s - 1);
  }
}

TEST_F(Decode, FilesAreWholeAndReplaceNothing) {
  dump_many(path("trace"));
  decompress_dump("trace");  // Or the limit would stop its temporary file first.
  expect_refusal("ulimit -f 8; decode trace --out a/b", "a/b/trace.txt: cannot write");
  EXPECT_EQ(shell("ls -A a/b").out, "");
  EXPECT_EQ(shell("decode trace --out a/b").out, "");
  expect_refusal("decode trace --out a/b --last 0s", "already exists");
  expect_refusal("decode trace --out a/b --format ctf", "not empty");
  EXPECT_EQ(shell("cat a/b/trace.txt").lines().size(), std::size_t{kMany});
  EXPECT_TRUE(contents("a/b/trace.txt") == shell("decode trace").out);
  const Json document = parse_json(shell("decode trace --out a/b --format json --json").out);
  EXPECT_EQ(document["out"], "a/b/trace.jsonl");
  EXPECT_FALSE(document.contains("events"));
  EXPECT_EQ(shell("cat a/b/trace.jsonl").lines().size(), std::size_t{kMany});
  EXPECT_TRUE(contents("a/b/trace.jsonl") == shell("decode trace --format json").out);
}

TEST_F(Decode, AClosedPipeIsQuietAndAFullDiskIsNot) {
  dump_many(path("trace"));
  const Call call = shell("{ decode trace; echo $? >code; } | head -n 1");
  EXPECT_EQ(call.lines().size(), 1U);
  EXPECT_EQ(call.err, "");
  EXPECT_EQ(contents("code"), "0\n");
  expect_refusal("decode trace >/dev/full", "No space left");
}

TEST_F(Decode, RefusesWhatItCannotRead) {
  dump_story(path("trace"));
  expect_refusal("decode absent", "absent: cannot read");
  expect_refusal(": >blank; decode blank", "empty");
  expect_refusal("seq 10000 >foreign; decode foreign", "foreign: ");
  decompress_dump("trace");
  std::string newer = contents("trace");
  newer[offsetof(compact::FileHeader, version)] = 99;
  newer[newer.size() - compact::kPageBytes + offsetof(compact::FileHeader, version)] = 99;
  write_file_atomically(path("newer"), newer);
  expect_refusal("decode newer", "version 99");
  expect_refusal("decode", "needs a dump");
  expect_refusal("decode trace --format ctf", "--out");
  expect_refusal("decode trace --format ctf --out ctf --group-by task", "can't be grouped");
  expect_refusal("decode trace --since 2025-01-02 --until 2025-01-01", "later than");
  for (const std::string flag :
       {"--format", "--group-by", "--task", "--cpu", "--level", "--since", "--last"}) {
    expect_refusal("decode trace " + flag + " 1,x", flag + ": ");
  }
}

}  // namespace
}  // namespace tare::decode
