// The real bpftrace, attached to this process beside the in-process sinks, must agree with them.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <map>
#include <sstream>
#include <thread>

#include "collectors/stw/stw_collector.h"
#include "reports/formats/json_reader.h"
#include "tracers/null/null_tracer.h"
#include "tracers/sinks/bpftrace_sink.h"
#include "tracers/sinks/count_sink.h"
#include "tracers/sinks/herd_sink.h"
#include "tracers/sinks/safepoint_sink.h"
#include "tracers/sinks/spawns_sink.h"
#include "tracers/sinks/testing.h"
#include "workloads/fibers/fiber.h"

namespace tare::sinks_testing {
namespace {

using Tally = std::map<std::string, double>;

class WithBpftrace : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = Bpftrace::unavailable(); !why.empty()) GTEST_SKIP() << why;
  }
  void TearDown() override { EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left"; }
};

// The first task, which is number 1, spawns children that spawn and collect, while workers sleep.
void spawn_and_collect() {
  using Self = fibers::Fiber<NullTracer, StwCollector>;
  const auto world = std::make_unique<World>();
  NullTracer tracer({});
  StwCollector collector(*world, {});
  fibers::run_fibers(Plugins<NullTracer, StwCollector>{tracer, collector, *world},
                     {.workers = 4, .wake = fibers::Wake::kAll}, [](Self& first) {
                       for (int round = 0; round < 30; ++round) {
                         first.sleep_for(1'000'000);
                         first.spawn([](Self& child) {
                           child.spawn([](Self& grandchild) { grandchild.yield(); });
                           child.collect();
                         });
                       }
                     });
}

void hit_every_probe(){
#define TARE_HIT_0(name) TARE_PROBE(name);
#define TARE_HIT_1(name) TARE_PROBE(name, 1);
#define TARE_HIT_2(name) TARE_PROBE(name, 1, 2);
#define TARE_HIT(name, arity) TARE_HIT_##arity(name)
    TARE_PROBE_LIST(TARE_HIT)}

TEST_F(WithBpftrace, TheSinkCountsWhatCountCountsAndNothingOutsideTheRegion) {
  BpftraceSink outside({});
  CountSink inside({});
  outside.prepare();
  hit_every_probe();
  outside.start_timing();
  {
    const ProbeAttachment attachment = attach(inside);
    const std::jthread other(hit_every_probe);
    spawn_and_collect();
  }
  outside.stop_timing();
  hit_every_probe();
  outside.finish();
  EXPECT_EQ(outside.counts(), inside.counts());
  EXPECT_EQ(inside.hits(Probe::rt__new__task), 62U);
  EXPECT_EQ(tare_rt__new__task_semaphore, 0);
}

TEST_F(WithBpftrace, ABadScriptIsReportedInItsOwnWords) {
  Bpftrace tool({"-e", "BEGIN { no_such_function(); }"});
  EXPECT_THAT([&] { tool.await_attached(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("no_such_function")));
}

TEST_F(WithBpftrace, EndsThoughItIsBusyWhenInterrupted) {
  Bpftrace tool(
      {"--unsafe", "-e", R"(BEGIN { @kept = 7; printf("Tracing\n"); system("sleep 1"); })"});
  tool.await_attached();
  EXPECT_NE(tool.finish().find("@kept: 7"), std::string::npos);
}

// A script of this folder.
struct Script : Bpftrace {
  explicit Script(const std::string& name, const std::string& argument = {})
      : Bpftrace([&] {
          std::vector<std::string> words{"-f", "json", TARE_SOURCE_DIR "/tracers/sinks/" + name};
          if (!argument.empty()) words.push_back(argument);
          return words;
        }()) {}

  // Its maps by name, and under "lines" how often it printed each.
  Json answer() {
    Json all = Json::object();
    std::istringstream output(finish());
    for (std::string line; std::getline(output, line);) {
      if (line.empty()) continue;
      const Json message = parse_json(line);
      if (message["type"] != "printf") {
        all.update(message["data"]);
      } else if (const auto text = message["data"].text(); !text.starts_with("Tracing")) {
        Json& times = all["lines"][text];
        times = times.is_null() ? 1 : times.whole() + 1;
      }
    }
    return all;
  }
};

// A column by the first, without the zeros that bpftrace may or may not print.
Tally tally_of(const Rows& table, std::size_t column) {
  Tally tally;
  for (const std::vector<double>& row : table) {
    if (row[column] != 0) tally[fmt::format("{:.0f}", row[0])] = row[column];
  }
  return tally;
}

Tally tally_of(const Json& map) {
  Tally tally;
  for (const auto& entry : map.members()) {
    if (entry.value != 0) tally[entry.key] = entry.value.number();
  }
  return tally;
}

void expect_same(const SafepointSink& sink, const Json& script) {
  EXPECT_GT(figure(sink, "safepoint_count"), 0);
  Tally histogram;
  for (const Json& bucket : script["@safepoint_us"]) {
    if (bucket["count"] == 0) continue;
    histogram[std::to_string(bucket["min"].whole() * 1000)] = bucket["count"].number();
  }
  EXPECT_EQ(histogram, tally_of(rows(sink, "safepoint_histogram"), 2));
  EXPECT_EQ(tally_of(script["@pauses_by_late_task"]), tally_of(rows(sink, "late_tasks"), 1));
  EXPECT_EQ(tally_of(script["@max_ns_by_late_task"]), tally_of(rows(sink, "late_tasks"), 3));
}

void expect_same(const SpawnsSink& sink, const Json& script, double spawns) {
  EXPECT_EQ(figure(sink, "spawn_count"), spawns);
  Tally lines;
  for (const std::vector<double>& row : rows(sink, "spawns")) {
    ++lines[fmt::format("{:.0f} spawned {:.0f}\n", row[0], row[1])];
  }
  EXPECT_EQ(tally_of(script["lines"]), lines);
  EXPECT_EQ(tally_of(script["@children_by_parent"]), tally_of(rows(sink, "parents"), 1));
}

void expect_same(const HerdSink& sink, const Json& script) {
  EXPECT_GT(figure(sink, "workers_woken"), 0);
  for (const std::string name : {"tasks_queued", "workers_woken", "found_work", "found_nothing"}) {
    EXPECT_EQ(script.contains("@" + name) ? script["@" + name].number() : 0, figure(sink, name))
        << name;
  }
  EXPECT_EQ(tally_of(script["@wakings_by_workers"]), tally_of(rows(sink, "wakings"), 1));
}

TEST_F(WithBpftrace, EachScriptAnswersAsItsSinkDoes) {
  struct Sinks {
    void on_probe(const ProbeHit& hit) noexcept {
      safepoint.on_probe(hit);
      spawns.on_probe(hit);
      first_spawns.on_probe(hit);
      herd.on_probe(hit);
    }

    SafepointSink safepoint{{}};
    SpawnsSink spawns{with_parent("any")};
    SpawnsSink first_spawns{with_parent("1")};
    HerdSink herd{{}};
  };
  const auto sinks = std::make_unique<Sinks>();
  Script safepoint("safepoint.bt");
  Script spawns("spawns.bt");
  Script first_spawns("spawns.bt", "1");
  Script herd("herd.bt");
  for (Script* script : {&safepoint, &spawns, &first_spawns, &herd}) script->await_attached();
  {
    const ProbeAttachment attachment = attach(*sinks);
    spawn_and_collect();
  }
  expect_same(sinks->safepoint, safepoint.answer());
  expect_same(sinks->spawns, spawns.answer(), 61);
  expect_same(sinks->first_spawns, first_spawns.answer(), 30);
  expect_same(sinks->herd, herd.answer());
}

}  // namespace
}  // namespace tare::sinks_testing
