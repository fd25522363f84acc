#include <gtest/gtest.h>

#include "harness/figures/request.h"
#include "runtime/base/units.h"

namespace tare::figures {
namespace {

measure::Job job_on(double memory_gib, const Strings& figures, const Strings& flags) {
  measure::Request request;
  for (const std::string& flag : flags) {
    const Strings halves = split(flag, '=');
    measure::apply_option(request, halves[0], halves[1]);
  }
  return make_job(choose_claims(figures), request,
                  {{"memory_bytes", memory_gib * kGiB}, {"l2_cache_bytes", 1280.0 * kKiB}},
                  {"compact", "text", "peer"});
}

Strings values_of(const measure::Job& job, std::string_view key) {
  Strings values;
  for (const measure::Selection& selection : job.selections) {
    for (const measure::Sweep& sweep : selection.sweeps) {
      for (const std::string& value : sweep.key == key ? sweep.values : Strings{}) {
        add_once(values, value);
      }
    }
  }
  return values;
}

TEST(FigurePlan, HeapsGrowToWhatTheMachineHasRoomFor) {
  const auto largest = [](double memory_gib, const std::string& preset) {
    return values_of(job_on(memory_gib, {"pause-vs-heap"}, {"preset=" + preset}), "live").back();
  };
  EXPECT_EQ(largest(64, "full"), "16GiB");
  EXPECT_EQ(largest(7.7, "full"), "1920MiB");
  EXPECT_EQ(largest(64, "quick"), "1GiB");
  EXPECT_EQ(largest(1.9, "quick"), "384MiB");
  EXPECT_EQ(largest(0.25, "quick"), "128MiB");
}

TEST(FigurePlan, WorkingSetsAndBudgetsFollowL2) {
  const measure::Job job = job_on(8, {"cache-footprint"}, {});
  EXPECT_TRUE(contains(values_of(job, "working_set"), "960KiB"));
  EXPECT_EQ(values_of(job, "budget"), (Strings{"5MiB", "160KiB"}));
}

TEST(FigurePlan, AUsersPluginsJoinTheFiguresThatCanShowThem) {
  Strings with_tracer;
  Strings with_collector;
  for (const Claim* claim : choose_claims({})) {
    const std::string name(claim->name);
    const measure::Job job = job_on(8, {name}, {"tracer=mine", "collector=ours"});
    EXPECT_TRUE(*job.request.conform);
    EXPECT_EQ(job.plugins_to_check->tracers, Strings{"mine"});
    for (const measure::Selection& selection : job.selections) {
      if (contains(selection.tracers.names, "mine")) add_once(with_tracer, name);
      if (contains(selection.collectors.names, "ours")) add_once(with_collector, name);
    }
  }
  EXPECT_EQ(join(with_tracer),
            "binary-vs-text, events-per-line, cache-footprint, retention, line-rate");
  EXPECT_EQ(join(with_collector),
            "pause-vs-heap, pause-vs-heap-zoom, headroom-splay, headroom-json, time-to-safepoint");
  EXPECT_EQ(job_on(8, {}, {}).plugins_to_check->tracers, Strings{});
}

}  // namespace
}  // namespace tare::figures
