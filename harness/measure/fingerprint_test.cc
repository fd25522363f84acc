#include "harness/measure/fingerprint.h"

#include <gtest/gtest.h>

namespace tare::measure {
namespace {

TEST(Fingerprint, FollowsTheMachinesSettingsButNotItsNoiseOrTools) {
  const auto print_of = [](const char* governor, double noise_ns, const char* tools) {
    return fingerprint(
        {}, {{{"governor", governor}, {"noise_max_ns", noise_ns}, {"missing_tools", tools}}});
  };
  EXPECT_EQ(print_of("performance", 1, "none"), print_of("performance", 2, "gnuplot"));
  EXPECT_NE(print_of("performance", 1, "none"), print_of("powersave", 1, "none"));
}

TEST(Fingerprint, SurvivesARebootThatRenumbersTheEventSources) {
  EXPECT_EQ(fingerprint({}, {{{"event_sources", "msr (9), power (10)"}}}),
            fingerprint({}, {{{"event_sources", "power (9), msr (10)"}}}));
}

}  // namespace
}  // namespace tare::measure
