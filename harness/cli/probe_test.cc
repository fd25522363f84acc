// Probes, sinks and `tare probe`, on the subjects that this build made.
#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "harness/cli/testing/fixture.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/process.h"
#include "runtime/probes/list.h"

namespace tare::cli {
namespace {

class Probing : public Tare {
 protected:
  Json runs_of(const std::string& arguments) {
    const Call probed = real("probe --json --preset smoke " + arguments);
    EXPECT_EQ(probed.exit_code, 0) << probed.err;
    return parse_json(probed.out).at("runs");
  }

  results::Cell cell_named(const std::string& name) const {
    const results::Results all = saved();
    const results::Cell* cell = results::find(all.cells, name);
    if (cell == nullptr) throw std::out_of_range("there is no cell " + name);
    return *cell;
  }
};

// What follows `label` in `text`, up to the end of its line.
std::string after_label(const std::string& text, const std::string& label) {
  const std::size_t start = text.find(label) + label.size();
  return std::string(trim(text.substr(start, text.find('\n', start) - start)));
}

TEST_F(Probing, ReadelfShowsEveryProbeWithASemaphoreOfItsOwnAndItsArguments) {
  const std::string notes =
      run_program({"readelf", "-n", TARE_BINARY_DIR "/subjects/null+concurrent"}).output;
  std::map<std::string, long> arguments;
  std::set<std::uint64_t> semaphores{0};
  for (std::size_t at = 0; (at = notes.find("Provider: tare\n", at)) != std::string::npos; ++at) {
    const std::string note = notes.substr(at);
    const std::string listed = after_label(note, "Arguments:");
    const std::string name = after_label(note, "Name:");
    EXPECT_TRUE(arguments.emplace(name, std::count(listed.begin(), listed.end(), '@')).second)
        << name << " has two sites";
    semaphores.insert(std::stoull(after_label(note, "Semaphore:"), nullptr, 16));
  }
  EXPECT_EQ(semaphores.size(), arguments.size() + 1);
#define TARE_EXPECTED_PROBE(name, arity) {#name, arity},
  EXPECT_EQ(arguments, (std::map<std::string, long>{TARE_PROBE_LIST(TARE_EXPECTED_PROBE)}));

  // As Julia's manual has them, by number of arguments.
  const Strings julia{
      "gc__begin gc__stop_the_world gc__mark__begin gc__sweep_end gc__end gc__finalizer",
      "gc__sweep_begin rt__run__task rt__pause__task rt__start__task rt__finish__task "
      "rt__start__process__events rt__finish__process__events rt__sleep__check__wakeup "
      "rt__sleep__check__sleep rt__sleep__check__taskq__wake rt__sleep__check__task__wake "
      "rt__sleep__check__uv__wake",
      "gc__mark_end rt__new__task rt__taskq__insert rt__taskq__get rt__sleep__check__wake"};
  for (std::size_t arity = 0; arity < julia.size(); ++arity) {
    for (const std::string& name : split(julia[arity], ' ')) {
      EXPECT_EQ(arguments.at(name), arity) << name;
    }
  }
}

TEST_F(Probing, EverySinkIsCostedAgainstItsOwnSubjectWithIdleProbes) {
  const Call run = real("run --preset smoke --workload channels --probes count,trace,bpftrace");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  for (const std::string name :
       {"channels/null/concurrent/count", "channels/compact/concurrent/trace",
        "channels/null/concurrent/bpftrace"}) {
    const results::Cell cell = cell_named(name);
    if (cell.probes == "bpftrace" && cell.status == results::Status::kSkipped) continue;
    const results::Cell idle = cell_named(name.substr(0, name.rfind('/')));
    const double added_ns = *metric_of(cell, "cpu_ns").value - *metric_of(idle, "cpu_ns").value;
    EXPECT_EQ(metric_of(cell, "ns_per_probe_hit").value,
              added_ns / *metric_of(cell, "probe_hits").value)
        << name;
  }
}

TEST_F(Probing, EveryTracerAccountsForTheHitsOfWorkersAndCollectorThreads) {
  Strings tracers = tracers_built_with_concurrent();
  std::erase(tracers, "null");
  const Call run = real("run --preset smoke --workload garbage --set workers=2 --probes trace " +
                        fmt::format("--tracer {}", join(tracers, ",")));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  for (const std::string& tracer : tracers) {
    const results::Cell traced = cell_named("garbage/" + tracer + "/concurrent/trace/workers=2");
    const results::Cell idle = cell_named("garbage/" + tracer + "/concurrent/workers=2");
    const double hits = *metric_of(traced, "probe_hits").value;
    EXPECT_GT(hits, 0) << tracer;
    EXPECT_EQ(metric_of(traced, "events_emitted").value,
              *metric_of(idle, "events_emitted").value + hits)
        << tracer;
    EXPECT_EQ(metric_of(traced, "events_lost").value, 0) << tracer;
  }
}

TEST_F(Probing, WithoutBpftraceItsCellIsSkippedAndTheListSaysWhy) {
  const std::string no_tools = "PATH=/nowhere";
  EXPECT_HAS(real("list", no_tools).out, "unavailable: bpftrace is not on PATH");
  EXPECT_EQ(real("run --preset smoke --workload channels --probes bpftrace", no_tools).exit_code,
            0);
  const results::Cell cell = cell_named("channels/null/concurrent/bpftrace");
  EXPECT_EQ(cell.status, results::Status::kSkipped);
  EXPECT_HAS(cell.reason, "apt install bpftrace");
}

TEST_F(Probing, SafepointPutsEveryPauseInABucketAndWithATask) {
  const Json runs = runs_of("safepoint --collector stw,concurrent");
  ASSERT_EQ(runs.size(), 2U);
  for (const Json& run : runs) {
    EXPECT_GT(run["safepoint_count"].number(), 0);
    for (const char* table : {"safepoint_histogram", "late_tasks"}) {
      std::uint64_t pauses = 0;
      for (const Json& row : run[table]) pauses += row["pauses"].whole();
      EXPECT_EQ(run["safepoint_count"], pauses) << table;
    }
    EXPECT_EQ(run["late_tasks"][0]["max_ns"], run["safepoint_max_ns"]);
  }
  EXPECT_HAS(real("probe safepoint --preset smoke").out, "late task");
}

TEST_F(Probing, SpawnsHearsTheSetUpAndFiltersByParent) {
  const Json all = runs_of("spawns --set fibers=100")[0];
  EXPECT_EQ(all["spawn_count"], 101);
  EXPECT_EQ(all["spawns"][0], (Json{{"parent", 0}, {"child", 1}}));
  EXPECT_EQ(runs_of("spawns --set fibers=100 --parent 1")[0]["spawn_count"], 100);
  EXPECT_HAS(real("probe spawns --preset smoke --set fibers=100").out, "100  2-101\n");
  EXPECT_HAS(real("probe spawns --preset smoke --parent 2").out, "Task 2 spawned nothing");
}

TEST_F(Probing, HerdShowsOneWorkerWokenAtATimeUnlessAllAre) {
  const Json runs = runs_of("herd --set wake=one,all --set rate=1000 --set requests=300");
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0]["woken_per_waking"], 1);
  EXPECT_GT(runs[1]["woken_per_waking"].number(), 1);
  EXPECT_GT(runs[1]["found_nothing"].number(), 0);
  EXPECT_HAS(real("probe herd --preset smoke").out, "found nothing");
}

TEST_F(Probing, ASubjectsNoticeIsShown) {
  // A capture of one 802.11 frame, which is 4 bytes long.
  const std::array<std::uint32_t, 11> words{0xa1b2c3d4, 0x40002, 0, 0, 65535, 105, 0, 0, 4, 4, 0};
  write("radio.pcap", std::string(reinterpret_cast<const char*>(words.data()), sizeof words));
  EXPECT_HAS(real("probe spawns --preset smoke --workload packets --input radio.pcap").err, " IP");
}

TEST_F(Probing, AWrongCallIsRefusedWithItsFix) {
  for (const auto& [arguments, complaint] : std::map<std::string, std::string>{
           {"probe", "choose from: safepoint, spawns, herd"},
           {"probe hurd", "there is no analysis 'hurd'"},
           {"probe herd --parent 1", "--parent is for `tare probe spawns`"},
           {"probe spawns --parent first", "parameter 'parent' cannot be 'first'"},
           {"run --workload channels --tracer null --probes trace", "needs a trace"}}) {
    const Call refused = real(arguments);
    EXPECT_EQ(refused.exit_code, 2) << arguments;
    EXPECT_HAS(refused.err, complaint);
  }
}

}  // namespace
}  // namespace tare::cli
