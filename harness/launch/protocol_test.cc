#include "harness/launch/protocol.h"

#include "harness/launch/testing/parsing.h"

namespace tare::launch {
namespace {

constexpr const char* kResult = R"({"format": "tare-subject-result", "version": 1, "status": "ok",
 "checks": {"checksum": 9007199254740991},
 "metrics": {"pause_p99_ns": {"value": 9100, "unit": "ns", "better": "lower", "source": "clock", "count": 24},
             "cycles": {"value": null, "unit": "count", "reason": "no PMU"}},
 "series": {"pauses": {"columns": ["time_ns", "kind"], "rows": [[120000, "mark-start"]]}}})";

constexpr const char* kDescription = R"({"format": "tare-subject-description", "version": 1,
 "build": {"compiler": "GNU", "flags": "-O2"}, "collector": {"name": "stw"}, "probes": [{"name": "off"}],
 "tracer": {"name": "compact", "promises": {"records": true, "clock_resolution_ns": 1}},
 "workloads": [{"name": "garbage", "parameters": [{"name": "live", "default": "1", "smoke": "2"}]}]})";

TEST(Protocol, ReadsAResult) {
  const Repetition result = parse_result(kResult);
  EXPECT_EQ(result.checks[0].value, 9007199254740991U);
  EXPECT_EQ(result.metrics[0].count, 24U);
  EXPECT_EQ(result.metrics[1].value, std::nullopt);
  EXPECT_EQ(result.metrics[1].reason, "no PMU");
  EXPECT_EQ(result.series[0].rows[0], (std::vector<results::Value>{120000.0, "mark-start"}));
}

TEST(Protocol, NamesThePlaceOfAFault) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = kResult;
    return complaint<ProtocolError>(
        [&] { parse_result(text.replace(text.find(from), from.size(), to)); });
  };
  EXPECT_EQ(with("991", "992"),
            "checks.checksum: expected a whole number below 2^53, found number");
  EXPECT_EQ(with("9100", "\"x\""), "metrics.pause_p99_ns.value: expected a number, found string");
  EXPECT_EQ(with("120000,", ""),
            "series.pauses.rows[0]: expected an array with one value for each column, found array");
  EXPECT_EQ(with("\"checks\"", "\"cheques\""),
            "checks: expected an object with at least one check, found nothing");
  EXPECT_EQ(with(": 1,", ": 2,"), "the document is version 2, and this tare reads version 1");
  EXPECT_TRUE(with("9100", std::string(100'000, '[')).ends_with("deeper than the limit of 16"));
}

TEST(Protocol, GivesASubjectThatPredatesTraitsThoseOfItsNames) {
  const auto described = [](const std::string& workload) {
    std::string text = kDescription;
    const std::string_view garbage = R"("garbage")";
    return parse_description(text.replace(text.find(garbage), garbage.size(), workload));
  };
  EXPECT_EQ(described(R"("events")").collector.traits, Strings{"simulates_on_one_thread"});
  EXPECT_EQ(described(R"("events")").workloads[0].traits,
            (Strings{"microscope", "empty_baseline"}));
  EXPECT_EQ(described(R"("events", "traits": [])").workloads[0].traits, Strings{});
  EXPECT_EQ(described(R"("mine", "traits": ["microscope"])").workloads[0].traits,
            Strings{"microscope"});
}

TEST(Protocol, SurvivesDamage) {
  expect_damage_is_survived<ProtocolError>(kResult, parse_result);
  expect_damage_is_survived<ProtocolError>(kDescription, parse_description);
}

}  // namespace
}  // namespace tare::launch
