#include "reports/model/results.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

#include "reports/model/missing.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"

namespace tare::results {
namespace {

constexpr const char* kFixture = TARE_SOURCE_DIR "/reports/model/fixtures/version-1.json";

std::string fixture() { return read_file(kFixture, 1 << 20); }

std::string edited(std::string_view from, std::string_view to) {
  std::string text = fixture();
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal(std::string_view text) {
  try {
    from_json(text, "r.json");
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Results, ReadsVersion1) {
  const Results results = read(kFixture);
  EXPECT_EQ(results.seed, std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(results.machine.at(1), (Named<Value>{"memory_bytes", 0x1p33}));
  ASSERT_EQ(results.cells.size(), 2U);
  const Cell& cell = results.cells[0];
  EXPECT_EQ(cell.params, (std::vector<Named<std::string>>{{"live", "64MiB"}, {"headroom", "50"}}));
  EXPECT_EQ(find(cell.checks, "checksum")->value, (1ULL << 53) - 1);
  const Metric pause{
      "pause_p99_ns", 11.4, "ns", Better::kLower, Source::kClock, "",
      "a note",       24,   {},   11.1,           11.9,           {11.9, 11.1, 11.4}};
  EXPECT_EQ(cell.metrics.at(0), pause);
  EXPECT_FALSE(find(cell.metrics, "cycles")->value);
  EXPECT_EQ(cell.series.at(0).rows.at(1), (std::vector<Value>{2.0, "full", 0.1}));
  EXPECT_EQ(results.cells[1].status, Status::kOutOfMemory);
  EXPECT_EQ(to_json(results), fixture());
}

TEST(Results, ReadsShardsAndConformance) {
  const std::string text =
      read_file(TARE_SOURCE_DIR "/reports/model/fixtures/version-1-shards.json", 1 << 20);
  const Results results = from_json(text, "r.json");
  EXPECT_EQ(results.started, "2026-01-31T23:59:59Z");
  EXPECT_EQ(results.shard, (Shard{2, 3, "00000000000000ff", {{"trees/null/stw", 4}}}));
  EXPECT_EQ(machine_of(results, results.cells.at(0)),
            (std::vector<Named<Value>>{{"cpu_count", 2.0}}));
  // The tracer's failure was only tried.
  EXPECT_EQ(broken_promises(results, results.cells[0]), std::vector{&results.conformance.at(1)});
  EXPECT_EQ(results.conformance[1].failures, 3U);
  EXPECT_EQ(to_json(results), text);
  std::string wrong = text;
  EXPECT_EQ(refusal(wrong.replace(wrong.find("\"count\": 3"), 10, "\"count\": 1")),
            "r.json: shard: there is no shard 2 of 1");
}

// One cell with those members, as it is read and then as it is written back.
std::pair<Cell, std::string> reread(const std::string& members) {
  const Results results = from_json(
      R"({"format": "tare-results", "version": 1, "cells": [{"name": "c", "status": "ok", )" +
          members + "}]}",
      "r.json");
  return {results.cells.at(0), to_json(results)};
}

TEST(Results, KeepAnAbsentOrUnknownDirectionAndSource) {
  const auto [own, own_text] =
      reread(R"("workload": "w", "metrics": {"m": {"better": "less", "source": "jfr"}})");
  EXPECT_EQ(Better{own.metrics.at(0).better}, Better::kNeither);
  EXPECT_FALSE(is_second_hand(own.metrics[0].source));
  EXPECT_NE(own_text.find(R"("better": "less")"), std::string::npos) << own_text;
  EXPECT_NE(own_text.find(R"("source": "jfr")"), std::string::npos) << own_text;
  const std::string bare = reread(R"("workload": "w", "metrics": {"m": {"value": 1}})").second;
  EXPECT_EQ(bare.find("better"), std::string::npos) << bare;
  EXPECT_EQ(bare.find("source"), std::string::npos) << bare;
}

TEST(Results, ThatPredateTraitsGetThoseOfTheirNames) {
  using Names = std::vector<std::string>;
  const auto [retention, text] = reread(R"("workload": "retention", "collector": "stw")");
  EXPECT_EQ(retention.traits.names,
            (Names{"microscope", "empty_baseline", "takes_turns", "simulates_on_one_thread"}));
  EXPECT_EQ(text.find("traits"), std::string::npos) << text;
  EXPECT_EQ(reread(R"("workload": "events")").first.traits.names,
            (Names{"microscope", "empty_baseline"}));
  EXPECT_EQ(reread(R"("workload": "footprint")").first.traits.names,
            (Names{"microscope", "sweeps_working_set"}));
  EXPECT_EQ(reread(R"("workload": "trees", "collector": "go")").first.traits.names, Names{});
}

TEST(Results, DeclaredTraitsOweNothingToNamesAndAreSaved) {
  EXPECT_FALSE(reread(R"("workload": "events", "traits": [])").first.has(Trait::kMicroscope));
  const auto [mine, text] = reread(R"("workload": "mine", "traits": ["newer", "takes_turns"])");
  EXPECT_TRUE(mine.has(Trait::kTakesTurns));
  EXPECT_EQ(from_json(text, "r.json").cells.at(0), mine);
}

TEST(Results, AStoredMedianOfLossesReadsAsTheWorstRepetition) {
  const Metric stored{
      .name = "events_lost", .value = 0, .low = 0, .high = 0, .samples = {0, 0, 9, 0, 0, 0, 0}};
  const Metric lost =
      from_json(to_json({.cells = {{.metrics = {stored}}}}), "").cells[0].metrics[0];
  EXPECT_EQ(lost.value, 9);
  EXPECT_EQ(lost.low, 0);
  EXPECT_EQ(lost.high, 9);
  EXPECT_EQ(lost.samples, stored.samples);
}

TEST(Results, SayWhatIsMissingAsDoThoseOfShardsThatPredateTheKey) {
  const Results stopped{.missing = {{"a", "1 of 5 repetitions ran"}}};
  EXPECT_EQ(missing_from(from_json(to_json(stopped), "")), stopped.missing);
  EXPECT_EQ(missing_from(read(kFixture)), Missing{});
  EXPECT_EQ(
      missing_from({.cells = {{.name = "a"}}, .shard = Shard{1, 2, "", {{"a", 0}, {"b", 1}}}}),
      (Missing{{"b", kNotFinished}}));
  EXPECT_EQ(missing_from({.merged = {{1}, {3}}}), (Missing{{"shard 2", kNotMerged}}));
}

TEST(Results, WritesAFileThatReadsBack) {
  const ScratchFolder folder;
  const std::string path = folder / "results.json";
  write(read(kFixture), path);
  EXPECT_EQ(read(path), read(kFixture));
  std::remove(path.c_str());
  EXPECT_THROW(read(path), UsageError);
}

TEST(Results, TakesAFileAsOtherToolsSaveIt) {
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : edited("\"seed\"", R"("later": [{}], "seed")")) {
    if (letter == '\n') saved += '\r';
    saved += letter;
  }
  EXPECT_EQ(from_json(saved, "r.json"), read(kFixture));
  EXPECT_EQ(from_json(edited("3000", "3000.0"), "r.json"), read(kFixture));
}

TEST(Results, EveryFiniteDoubleReadsBackBitForBit) {
  std::vector<double> samples{0.0, -0.0, 0x1p53, -0x1p63, 0x1p64, 5e-324, 1.7976931348623157e308};
  for (Random random(1); samples.size() < 20'000;) {
    const auto number = std::bit_cast<double>(random.next());
    if (std::isfinite(number)) samples.push_back(number);
    samples.push_back(random.below(1'000'000) / 8.0);
  }
  const Results results{.cells = {{.metrics = {{.name = "m", .samples = samples}}}}};
  const std::vector<double> back = from_json(to_json(results), "").cells[0].metrics[0].samples;
  ASSERT_EQ(back.size(), samples.size());
  for (std::size_t i = 0; i < back.size(); ++i) {
    ASSERT_EQ(std::bit_cast<std::uint64_t>(back[i]), std::bit_cast<std::uint64_t>(samples[i]));
  }
}

TEST(Results, AnyTextIsWrittenAsStrictJson) {
  Random random(2);
  for (int round = 0; round < 500; ++round) {
    const bool ascii = round % 2 == 0;
    std::string text;
    while (random.below(40) != 0) text += static_cast<char>(random.below(ascii ? 128 : 256));
    const Results results{.command = text, .cells = {{.params = {{text, text}}}}};
    const Results back = from_json(to_json(results), "");
    EXPECT_TRUE(!ascii || back == results);
    EXPECT_EQ(from_json(to_json(back), ""), back);
  }
  EXPECT_EQ(from_json(to_json({.command = "a\xffz"}), "").command, "a\uFFFDz");
}

TEST(Results, ANumberThatIsNotFiniteBecomesNullWithAReason) {
  const Results results{.cells = {{.metrics = {{.name = "m", .value = NAN, .high = INFINITY}}}}};
  const Metric back = from_json(to_json(results), "").cells[0].metrics[0];
  EXPECT_EQ(back, (Metric{.name = "m", .reason = "not a finite number"}));
}

TEST(Results, RefusalsNameTheFileThePlaceAndTheCause) {
  EXPECT_EQ(refusal(" \n"), "r.json: the file is empty");
  EXPECT_EQ(refusal("\xff\xfe{"), "r.json: the file is UTF-16");
  for (const char* foreign : {R"({"benchmarks": []})", "[1]", "7", R"({"format": 1})"}) {
    EXPECT_TRUE(refusal(foreign).starts_with("r.json: not tare's results")) << foreign;
  }
  EXPECT_EQ(refusal(edited("\"version\": 1", "\"version\": 2")),
            "r.json: the document is version 2, and this tare reads version 1");
  EXPECT_EQ(refusal(edited("11.4", "\"fast\"")),
            "r.json: cells[0].metrics.pause_p99_ns.value: expected a number or null, found string");
  EXPECT_EQ(refusal(edited(",0.1]", "]")),
            "r.json: cells[0].series.pauses.rows[1]: 2 values for 3 columns");
  EXPECT_EQ(refusal(edited("out-of-memory", "fine")),
            R"(r.json: cells[1].status: "fine" is not ok, failed, out-of-memory or skipped)");
  EXPECT_EQ(refusal(edited("\"cells\"", "\"cell\"")),
            "r.json: cells: expected an array, found nothing");
  EXPECT_TRUE(refusal(edited("8589934592", "NaN")).starts_with("r.json: parse error at line 6,"));
  EXPECT_EQ(refusal(std::string(1'000'000, '[')),
            "r.json: at byte 32: nested deeper than the limit of 32");
}

TEST(Results, ADamagedFileIsReadOrRefusedAndACutOneIsRefused) {
  const std::string whole = fixture();
  Random random(3);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t at = random.below(static_cast<std::uint32_t>(whole.size() - 1));
    ASSERT_TRUE(refusal(whole.substr(0, at)).starts_with("r.json: "));
    std::string damaged = whole;
    damaged[at] = static_cast<char>(random.below(256));
    const std::string outcome = refusal(damaged);
    ASSERT_TRUE(outcome == "accepted" || outcome.starts_with("r.json: ")) << outcome;
  }
}

}  // namespace
}  // namespace tare::results
