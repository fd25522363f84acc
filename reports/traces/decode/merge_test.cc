// Several traces at once.
#include <sys/socket.h>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "tracers/compact/trace.h"

namespace tare::decode {
namespace {

// Two processes take turns, both as task 7, and their scopes overlap without nesting. They leave
// the dumps `web` and `db`.
class Merge : public Decode {
 protected:
  void SetUp() override {
    const auto [one, other] = socket_pair(SOCK_STREAM);
    web_ = fork_child([&, fd = one.get()] { play("web", fd, true); });
    db_ = fork_child([&, fd = other.get()] { play("db", fd, false); });
    ASSERT_EQ(wait_for_exit(web_).code, 0);
    ASSERT_EQ(wait_for_exit(db_).code, 0);
    web_label_ = "web[" + std::to_string(web_) + "]";
    db_label_ = "db[" + std::to_string(db_) + "]";
  }

  pid_t web_ = 0, db_ = 0;
  std::string web_label_, db_label_;

 private:
  void play(const std::string& name, int partner, bool starts) const {
    compact::Module module({.name = name});
    compact::set_task(7);
    char token = 0;
    // The pause is longer than the error of either trace's clock.
    const auto pass = [&] { return usleep(2000) == 0 && write(partner, &token, 1) == 1; };
    const auto await = [&] { return read(partner, &token, 1) == 1; };
    bool good = starts || await();
    {
      TARE_SCOPE(module, "work");
      good = good && pass() && await();
      TARE_TRACE(module, "{} is done", name);
    }
    good = good && (!starts || pass());
    if (!good || !module.dump(path(name).c_str())) throw std::runtime_error("failed");
  }
};

TEST_F(Merge, LinesComeByTimeAndNameTheirProcess) {
  const std::string web = web_label_ + " task 7\n";
  const std::string db = db_label_ + " task 7\n";
  const auto places = [&](const std::string& flags) {
    return shell("decode " + flags + " | cut -d' ' -f2-4").out;
  };
  EXPECT_EQ(places("db web"), web + db + web + web + db + db);
  EXPECT_EQ(places("db --group-by task web"), db + db + db + web + web + web);
  EXPECT_EQ(places("--task 7 --grep done db web"), web + db);
  EXPECT_EQ(shell("decode web | cut -d' ' -f2-3 | uniq").out, "task 7\n");

  const Json document = parse_json(shell("decode db web --json").out);
  const Strings lines = shell("decode db web --format json").lines();
  ASSERT_EQ(lines.size(), 6U);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const Json& event = document["events"][at];
    EXPECT_EQ(parse_json(lines[at]), event);
    const Json& trace = document["traces"][event["trace"].whole()];
    EXPECT_EQ(event["module"], trace["path"]);
    EXPECT_EQ(event["pid"], event["module"] == "web" ? web_ : db_);
    EXPECT_EQ(trace["totals"]["written_events"], 3);
  }
  EXPECT_EQ(document["totals"]["readable_events"], 6);
  // --last counts from the newest event of all, and keeps the last of each live thread.
  const Json last = parse_json(shell("decode db web --last 0s --json").out)["events"];
  EXPECT_EQ(last[0]["pinned"], true);
  EXPECT_EQ(last[0]["module"], "web");
  EXPECT_FALSE(last.elements().back().contains("pinned"));
}

TEST_F(Merge, TasksOfDifferentProcessesStayApart) {
  const Call call = shell("profile --folded web db | cut -d' ' -f1");
  EXPECT_EQ(call.out, db_label_ + ";work\n" + web_label_ + ";work\n");
  EXPECT_CONTAINS(shell("profile --full web db").out, "Thread nr. 1, task 7 of " + db_label_);
  const Json threads = parse_json(shell("profile --full --json web db").out)["threads"];
  ASSERT_EQ(threads.size(), 2U);
  EXPECT_EQ(threads[1]["pid"], db_);
  EXPECT_EQ(threads[1]["rows"].size(), 2U);
  EXPECT_CONTAINS(shell("decode web db --format kw --out kw").err,
                  "1.csv is task 7 of " + db_label_);
  EXPECT_EQ(shell("profile --summary kw").out, shell("profile --summary web db").out);
  expect_refusal("profile --summary kw web", "can't be merged");
}

TEST_F(Merge, TheTimelineHasAProcessForEachEvenIfTheirIdsAreTheSame) {
  const Json document = parse_json(shell("decode web db web --format perfetto").out);
  std::map<std::uint64_t, std::string> processes;
  Strings slices;
  for (const Json& event : document["traceEvents"]) {
    const std::uint64_t pid = event["pid"].whole();
    if (event["name"] == "process_name") processes[pid] = event["args"]["name"].text();
    if (event["ph"] == "X") slices.push_back(processes.at(pid));
  }
  EXPECT_EQ(slices, (Strings{"web", "web (process " + std::to_string(web_) + ")", "db"}));
  EXPECT_EQ(processes.at(db_), "db");
  EXPECT_EQ(document["metadata"]["traces"][1]["module"], "db");
}

TEST_F(Merge, BabeltraceSeesEachEventsProcess) {
  if (find_program("babeltrace2").empty()) GTEST_SKIP() << "babeltrace2 is not installed";
  const Strings lines = shell("decode web db --format ctf --out ctf && babeltrace2 ctf").lines();
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_CONTAINS(lines[4], "module = \"db\", pid = " + std::to_string(db_));
  EXPECT_CONTAINS(lines[4], R"({ arg0 = "db" })");
}

TEST_F(Merge, OneDamagedTraceIsNamedAndTheRestAreRead) {
  const Call call = shell("head -c -1 db >cut; decode cut web");
  EXPECT_EQ(call.exit_code, 1);
  EXPECT_CONTAINS(call.err, "cut is damaged");
  EXPECT_CONTAINS(call.out, "web is done");
  expect_refusal("decode web absent", "absent: cannot read");
}

}  // namespace
}  // namespace tare::decode
