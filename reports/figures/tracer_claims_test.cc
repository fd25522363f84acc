#include "reports/figures/testing.h"

namespace tare::reports::figures::testing {
namespace {

// compact takes 12 ns, of which 10 are its clock.
Assessment event_costs(const std::vector<double>& text_ns, double text_clock_ns) {
  const Params packet{{"shape", "packet"}};
  return assess_cells(
      binary_vs_text_claim(),
      {fake_cell("events", "compact+concurrent", packet,
                 {steady("ns_per_event", 12), steady("clock_ns", 10)}),
       fake_cell("events", "text+concurrent", packet,
                 {sampled("ns_per_event", text_ns), steady("clock_ns", text_clock_ns)})});
}

TEST(BinaryVsText, NeedsTextSlowAndNotForItsClock) {
  EXPECT_TRUE(gives(event_costs({90, 100, 110}, 18), kYes, "80.0%"));
  EXPECT_TRUE(gives(event_costs({29, 30, 31}, 1), kNo, "2.50×"));
  EXPECT_TRUE(gives(event_costs({90, 100, 110}, 78), kNo, "20.0%"));
  EXPECT_TRUE(gives(event_costs({30, 100, 110}, 1), kUnknown, "within the noise"));
  EXPECT_TRUE(gives(event_costs({100}, 18), kUnknown, "needs 3 repetitions"));
}

Assessment event_sizes(const std::string& tracer, double ints_bytes) {
  const auto sized = [&](const char* shape, double bytes) {
    return fake_cell("events", tracer + "+concurrent", {{"shape", shape}},
                     {steady("bytes_per_event", bytes)});
  };
  return assess_cells(events_per_line_claim(), {sized("ints", ints_bytes), sized("string", 48)});
}

TEST(EventsPerLine, JudgesTheTalksLayoutAndShowsLargerShapes) {
  EXPECT_TRUE(gives(event_sizes("compact-tlv", 32), kYes, "ints 2.00, string 1.33"));
  EXPECT_TRUE(gives(event_sizes("compact-tlv", 33), kNo, "1.94"));
  EXPECT_TRUE(gives(event_sizes("compact", 12), kUnknown, "needs compact-tlv"));
}

Cell chase(const std::string& tracer, const std::string& budget, const Metric& metric) {
  return fake_cell("footprint", tracer + "+concurrent",
                   {{"budget", budget}, {"steps", "2M"}, {"working_set", "768KiB"}}, {metric});
}

// The untraced step takes 4 ns at either working set.
Assessment slowdowns(double crowded_ns, const std::vector<double>& roomy_ns) {
  std::vector<Cell> cells{chase("null", "4MiB", steady("ns_per_operation", 4)),
                          chase("compact-coarse", "4MiB", steady("ns_per_operation", crowded_ns)),
                          chase("null", "4MiB", steady("ns_per_operation", 4)),
                          chase("compact-coarse", "4MiB", sampled("ns_per_operation", roomy_ns))};
  cells[2].params[2].value = cells[3].params[2].value = "256KiB";
  return assess_cells(cache_footprint_claim(), cells);
}

TEST(CacheFootprint, NeedsASmallerWorkingSetToRemoveMostOfTheCost) {
  EXPECT_TRUE(gives(slowdowns(6, {4.25, 4.5, 4.75}), kYes, "explains 75.0%"));
  EXPECT_TRUE(gives(slowdowns(6, {5.25, 5.5, 5.75}), kNo, "explains 25.0%"));
  EXPECT_TRUE(gives(slowdowns(4, {4.5, 4.5, 4.5}), kNo, "adds 0 ns"));
  const Assessment unclear = slowdowns(6, {4.25, 4.5, 5.5});
  EXPECT_TRUE(gives(unclear, kUnknown, "within the noise"));
  EXPECT_TRUE(unclear.evidence.is_in_the_noise());
}

TEST(CacheFootprint, SaysThatSimulatedMissesAre) {
  Metric misses = steady("l1d_misses", 50'000);
  misses.source = Source::kSimulated;
  Cell brief = chase("compact", "4MiB", misses);
  brief.params[1].value = "100k";
  const Assessment assessment = assess_cells(
      cache_footprint_claim(), {chase("compact", "4MiB", steady("overhead_ratio", 2)), brief});
  ASSERT_EQ(assessment.plots.size(), 2U);
  EXPECT_EQ(assessment.plots[1].y.label, "misses at each step (simulated)");
  EXPECT_EQ(assessment.plots[1].layers.at(0).points.at(0).y, 0.5);
}

Assessment streamed(const std::vector<double>& wall_ns) {
  return assess_cells(non_temporal_claim(),
                      {chase("compact", "4MiB", steady("wall_ns", 100)),
                       chase("compact-nt", "4MiB", sampled("wall_ns", wall_ns))});
}

TEST(NonTemporal, AnswersYesOrNo) {
  EXPECT_TRUE(gives(streamed({88, 90, 92}), kYes, "answer here is yes"));
  EXPECT_TRUE(gives(streamed({98, 99, 100}), kNo, "answer here is no"));
  EXPECT_TRUE(gives(streamed({88, 90, 99}), kUnknown, "Callgrind treats non-temporal stores"));
}

// ring keeps 1,000 events.
Assessment histories(double skewed, double even, double cpus = 2) {
  std::vector<Cell> cells;
  for (const auto& [skew, kept] : {std::pair{"90", skewed}, {"0", even}}) {
    const Params params{{"budget", "4MiB"}, {"skew", skew}};
    cells.push_back(
        fake_cell("retention", "compact+concurrent", params, {steady("retention_events", kept)}));
    cells.push_back(
        fake_cell("retention", "ring+concurrent", params, {steady("retention_events", 1000)}));
  }
  return assess_cells(retention_claim(), cells, cpus);
}

TEST(Retention, NeedsAGainUnderSkewAndNoLossWithout) {
  EXPECT_TRUE(gives(histories(1800, 1000), kYes, "1.80×"));
  EXPECT_TRUE(gives(histories(1200, 1000), kNo, "1.20×"));
  EXPECT_TRUE(gives(histories(1800, 900), kNo, "0.90×"));
  EXPECT_TRUE(gives(histories(1800, 1000, 1), kUnknown, "two CPUs"));
}

// A frame of 64 bytes takes 6.72 ns on the wire, and the untraced program takes 4 ns over it.
Assessment smallest_frames(const std::vector<double>& slice_ns, double traced_ns) {
  return assess_cells(line_rate_claim(),
                      {fake_cell("packets", "null+concurrent", {{"size", "64"}},
                                 {steady("packets_per_second", 1e9 / 4)}),
                       fake_cell("packets", "compact+concurrent", {{"size", "64"}},
                                 {steady("packets_per_second", 1e9 / traced_ns),
                                  sampled("ns_per_slice", slice_ns)})});
}

TEST(LineRate, JudgesTheAllocatorAndTheTracerApart) {
  EXPECT_TRUE(gives(smallest_frames({1, 1.68, 2}, 6), kYes, "1.68 ns at 64 B (25.0%)"));
  EXPECT_TRUE(gives(smallest_frames({1, 2, 3}, 6), kYes, "compact is reproduced"));
  EXPECT_TRUE(gives(smallest_frames({1, 2, 3}, 6), kYes, "line rate from 64 B up"));
  EXPECT_TRUE(gives(smallest_frames({1, 2, 3}, 20), kYes, "compact is not-reproduced"));
  EXPECT_TRUE(gives(smallest_frames({3.4, 3.5, 4}, 20), kNo, "at none of these sizes"));
  EXPECT_TRUE(gives(smallest_frames({1, 2, 4}, 6), kUnknown, "within the noise"));
  EXPECT_TRUE(gives(smallest_frames({1}, 6), kUnknown, "needs 3 repetitions"));
}

}  // namespace
}  // namespace tare::reports::figures::testing
