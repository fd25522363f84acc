#include "tare/metric_table.h"

#include <gtest/gtest.h>

#include "reports/model/labels/columns.h"

namespace tare {
namespace {

// It would not be if its key were used twice, or if a family came before it.
TEST(MetricTable, EveryRowIsFoundByItsKey) {
  for (const MetricInfo* row : metrics::kAll) {
    EXPECT_EQ(metrics::find(row->is_family() ? row->key_for("x") : std::string(row->key)), row)
        << row->key;
    EXPECT_FALSE(row->description.empty()) << row->key;
    EXPECT_EQ(row->column.title.empty(), row->column.topic == Topic::kOther) << row->key;
  }
  EXPECT_EQ(metrics::find("an_outside_key"), nullptr);
}

TEST(MetricTable, FamiliesCoverOutsideKeys) {
  EXPECT_TRUE(metrics::counts_failures("ring_dropped"));
  EXPECT_FALSE(metrics::counts_failures("dropped_rings"));
  EXPECT_TRUE(metrics::has("pause_young_max_ns", &MetricInfo::is_maximum));
  EXPECT_TRUE(metrics::has("pause_young_max_ns", &MetricInfo::needs_pause));
  EXPECT_FALSE(metrics::kAddedPerEvent.matches("added_per_event"));
  const Metric added{"added_l1d_misses_per_event", 1, "count", Better::kLower, Source::kSimulated};
  EXPECT_EQ(reports::column_of(added).heading, "+L1d misses/event");
}

TEST(Metric, APlugInMayInitialiseItByPositionAndReadItsEnumerators) {
  const Metric metric{"mine", {}, "count", Better::kHigher, Source::kReported, "why",
                      "note", 7,  0.5};
  const Better better = metric.better;
  EXPECT_EQ(better, Better::kHigher);
  EXPECT_EQ(metric.source.text(), "reported");
  EXPECT_EQ(metric.reason, "why");
  EXPECT_EQ(metric.count, 7U);
  EXPECT_EQ(metric.coverage, 0.5);
}

}  // namespace
}  // namespace tare
