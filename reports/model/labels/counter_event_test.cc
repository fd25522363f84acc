#include <gtest/gtest.h>

#include "reports/terminal/terminal.h"
#include "reports/testing.h"

namespace tare::reports {
namespace {

TEST(Meaning, TitlesAColumnAndKeepsOtherMeaningsOutOfIt) {
  const auto counting = [](const char* batch, const char* note) {
    return testing::cell("packets", "null", "stw", {{"batch", batch}},
                         {{.name = "cache_misses",
                           .value = 7,
                           .unit = "count",
                           .source = Source::kHardware,
                           .note = note}});
  };
  const std::string table = terminal_table(
      {.cells = {counting("1", "event: L2 misses; more"), counting("2", "event: L1d refills")}});
  const std::size_t heading = table.find("L2 misses");
  EXPECT_LT(heading, table.find("cache_misses (L1d refills)")) << table;
  EXPECT_TRUE(testing::has(table, "cache_misses (L1d refills)")) << table;
  EXPECT_FALSE(testing::has(table, "cache misses")) << table;
}

}  // namespace
}  // namespace tare::reports
