// A thread that has long been blocked is in every kind of output.
#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "reports/traces/decode/times.h"

namespace tare::decode {
namespace {

// The parameter is whether the trace wraps. Otherwise --last leaves the blocked thread out.
class BlockedThread : public Decode, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    thread_ = dump_blocked_thread(path("trace"), GetParam() ? 64 * kKiB : 4 * kMiB);
    input_ = GetParam() ? " trace" : " trace --last 20us";
  }

  std::uint32_t thread_ = 0;
  std::string input_;
};

INSTANTIATE_TEST_SUITE_P(Decode, BlockedThread, testing::Bool());

TEST_P(BlockedThread, IsInTextAndJson) {
  const Call call = shell("decode" + input_);
  const Strings lines = call.lines();
  EXPECT_CONTAINS(lines.at(0), " scope_entry [pinned by stuck\\n]: outer");
  EXPECT_CONTAINS(lines.at(1), " scope_entry [pinned by stuck\\n]: inner");
  EXPECT_CONTAINS(lines.at(2), " [pinned by stuck\\n]: waiting for lock 5");
  EXPECT_EQ(lines.at(3).find("pinned"), std::string::npos);
  EXPECT_CONTAINS(call.err,
                  "thread " + std::to_string(thread_) + " 'stuck\\n' is live\n  open since");

  const Json document = parse_json(shell("decode --json" + input_).out);
  const Json& last = document["events"][2];
  EXPECT_EQ(last["pinned"], true);
  EXPECT_EQ(last["thread_name"], "stuck\n");
  EXPECT_EQ(document["totals"].contains("pinned_events"), GetParam());
  const auto& threads = document["live_threads"].elements();
  const auto thread = std::ranges::find_if(threads, [&](auto& it) { return it["id"] == thread_; });
  ASSERT_NE(thread, threads.end());
  EXPECT_EQ((*thread)["name"], "stuck\n");
  EXPECT_EQ((*thread)["open_scopes"][1]["name"], "inner");
  EXPECT_EQ((*thread)["open_scopes"][1]["utc_ns"], document["events"][1]["utc_ns"]);
  EXPECT_EQ((*thread)["last_event"]["message"], "waiting for lock 5");
  EXPECT_EQ((*thread)["last_event"]["time"], last["time"]);
}

TEST_P(BlockedThread, HasTheWholeWindowInTheProfile) {
  const Json decoded = parse_json(shell("decode --json" + input_).out);
  const std::uint64_t end_ns = decoded["events"].elements().back()["utc_ns"].whole();
  const std::uint64_t window_ns =
      GetParam() ? end_ns - parse_utc(decoded["totals"]["complete_since"].text()).value() : 20'000;
  const std::string only = " --task " + std::to_string(thread_) + input_;
  const Call call = shell("profile --folded" + only);
  ASSERT_TRUE(call.out.starts_with("outer;inner ")) << call.out;
  // The window starts later if its first event does.
  const std::uint64_t first_ns = decoded["events"][3]["utc_ns"].whole();
  // And it goes on from the last event until the dump was made.
  const std::uint64_t silence_ns =
      compact::Reader(path("trace")).info().recording_until_utc_ns - end_ns;
  EXPECT_LT(silence_ns, 300 * kNsPerSecond);
  EXPECT_EQ(call.out,
            "outer;inner " +
                std::to_string(silence_ns +
                               (GetParam() ? std::min(window_ns, end_ns - first_ns) : window_ns)) +
                "\n");
  EXPECT_CONTAINS(shell("profile --folded" + input_).out, call.out);
  EXPECT_CONTAINS(call.err, ": waiting for lock 5\n");
  EXPECT_CONTAINS(call.err, "2 call(s) are still open");
  const Json profile = parse_json(shell("profile --full --json" + only).out);
  EXPECT_EQ(profile["threads"][0]["name"], "stuck\n");
  EXPECT_EQ(profile["live_threads"], decoded["live_threads"]);
  EXPECT_EQ(shell("decode --format kw --out kw" + only + " && profile --folded kw").out, call.out);
}

}  // namespace
}  // namespace tare::decode
