#include <csignal>

#include "harness/gate/calibration/replay.h"
#include "harness/gate/testing/gate_fixture.h"
#include "harness/machine/machine.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"

namespace tare::gate {
namespace {

constexpr const char* kSavedPairs =
    TARE_SOURCE_DIR "/harness/gate/calibration/fixtures/pairs-v1.json";

// Pairs of 0.1 s, in which NEW's time over OLD's goes round `ratios`.
Recording planned_recording(std::size_t pairs, const std::vector<double>& ratios) {
  Recording recording{.benchmark = "b", .machine = "m", .start_up_s = 1, .streams = {Stream{}}};
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    RecordedPair& added = recording.streams[0].pairs.emplace_back(RecordedPair{.seconds = 0.1});
    added.figures[kOld][0] = 100;
    added.figures[kNew][0] = 100 * ratios[pair % ratios.size()];
  }
  return recording;
}

TEST(Replay, UsesEachPairOnceAndCountsNoUnfinishedGate) {
  const Tally tally = replay(planned_recording(246, {1}), {0, 5, 10});
  EXPECT_EQ(tally.passes, 10U);  // Of 24 pairs each.
  EXPECT_EQ(tally.gates(), 10U);
  EXPECT_NEAR(tally.seconds.back(), 3.4, 1e-9);
}

TEST(Replay, ChargesAPassWithItsLongProcesses) {
  Recording recording = planned_recording(24, {1});
  recording.long_pair_s = 4;
  EXPECT_NEAR(replay(recording, {0, 5, 10}).seconds.at(0), 7.4, 1e-9);
  EXPECT_EQ(replay(recording, {0, 5, 7}).inconclusive, 1U);
  EXPECT_EQ(parse_recording(recording_json(recording), "saved"), recording);
}

TEST(Replay, KeepsTheTimeLimitOnTheRecordingsClock) {
  const Tally tally = replay(planned_recording(300, {0.8, 1.3}), {0, 5, 10});
  EXPECT_EQ(tally.inconclusive, 3U);
  EXPECT_EQ(tally.gates(), 3U);
}

TEST(Replay, CountsAlarmsAndScalesOnlyWhatWasNotRecorded) {
  Recording recording = planned_recording(100, {1});
  EXPECT_TRUE(replay(recording, {10, 5, 10}).is_scaled);
  EXPECT_EQ(replay(recording, {10, 5, 10}).passes, 0U);
  recording.streams.push_back({10, recording.streams[0].pairs});
  EXPECT_FALSE(replay(recording, {10, 5, 10}).is_scaled);
  EXPECT_EQ(replay(recording, {10, 5, 10}).regressions, 0U);
  EXPECT_GT(replay(planned_recording(100, {1.2}), {0, 5, 10}).regressions, 5U);
}

TEST(Replay, AdvisesTheFinestToleranceThatIdenticalProgramsPass) {
  const auto advice = calibrate(planned_recording(400, {0.93, 1.07})).advice;
  EXPECT_EQ(advice.value_or(Advice{}).tolerance_percent, 10);
  EXPECT_EQ(advice.value_or(Advice{}).max_time_s, 7);
  EXPECT_FALSE(calibrate(planned_recording(20, {1})).advice);
}

TEST(Replay, AdvisesForABenchmarkWhosePairsAreSlow) {
  Recording recording = planned_recording(130, {1});
  for (RecordedPair& pair : recording.streams[0].pairs) pair.seconds = 5;
  EXPECT_EQ(calibrate(recording).advice.value_or(Advice{}).max_time_s, 2 * (1 + 24 * 5));
}

TEST(SavedPairs, ReadAndWriteAsTheFirstVersionDid) {
  const Recording recording = read_recording(kSavedPairs);
  EXPECT_EQ(recording.streams.at(0).pairs.at(0).figures[kNew][0], 1010.5);
  EXPECT_FALSE(recording.streams[0].pairs[0].figures[kNew][2]);
  EXPECT_EQ(recording_json(recording), read_file(kSavedPairs, 1000));
}

TEST(SavedPairs, AreReadOrRefusedWhateverTheDamage) {
  const std::string whole = read_file(kSavedPairs, 1000);
  Random random(11);
  int refused = 0;
  for (int turn = 0; turn < 500; ++turn) {
    std::string text = whole;
    text.replace(random.below(static_cast<std::uint32_t>(text.size())), random.below(6),
                 Strings{"", "null", "-1", "[]", "{}", "\"", "1e999", ",0"}[random.below(8)]);
    try {
      const Recording recording = parse_recording(text, "file");
      EXPECT_EQ(parse_recording(recording_json(recording), "again"), recording);
    } catch (const UsageError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("file: ")) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 250);
  EXPECT_LT(refused, 500);
}

TEST_F(GateCommand, CalibratesFromSavedPairs) {
  write("first/pairs.json", recording_json(planned_recording(120, {1})));
  write("second.json", recording_json(planned_recording(120, {0.99})));
  const Call call = tare("calibrate --replay first --replay second.json --json");
  EXPECT_EQ(call.exit_code, 0);
  const auto answer = parse_json(call.out);
  EXPECT_EQ(answer["false_alarms"]["gates"], 10);
  EXPECT_EQ(answer["false_alarms"]["count"], 0);
  EXPECT_HAS(tare("calibrate --replay first").out, "5 of 5");
  EXPECT_HAS(refusal("calibrate --replay first --replay first"), "repeats pairs");
  EXPECT_HAS(refusal(fmt::format("calibrate --replay first --replay '{}'", kSavedPairs)), "loaded");
  EXPECT_HAS(refusal("calibrate --replay first --load"), "records nothing");
}

TEST_F(GateCommand, CalibratesOneBenchmarkOfTheUsersAndStopsItsLoad) {
  write_program("own", {"a", "b"}, R"sh(
    for stat in $(grep -l '(tare-load)' /proc/[0-9]*/stat 2>/dev/null); do
      read -r pid _ <"$stat"
      [ "/proc/$pid/cwd" -ef . ] && echo "pid $pid" >>"$FAKE_LOG"
    done)sh");
  EXPECT_HAS(refusal("calibrate --program own"), "--filter: a, b");
  if (machine::usable_cpus({}).size() < 2) GTEST_SKIP() << "there is no other CPU to load";
  start("calibrate --program own --filter a --load");
  await_logged("pid", 1);
  EXPECT_EQ(stop(SIGINT).exit_code, 128 + SIGINT);
  EXPECT_FALSE(anything_left());
}

}  // namespace
}  // namespace tare::gate
