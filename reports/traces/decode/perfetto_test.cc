#include <cmath>
#include <map>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/testing.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"
#include "tracers/compact/adapter/compact_tracer.h"

namespace tare::decode {
namespace {

using Tracks = std::map<std::string, std::string>;

class Perfetto : public Decode {
 protected:
  ~Perfetto() override { compact::set_task(compact::kThreadTask); }

  void hit(Probe probe, std::uint32_t thread, std::uint64_t first = 0, std::uint64_t second = 0) {
    writer_.emit(events::ProbeFired{static_cast<std::uint8_t>(probe), thread, first, second});
  }

  // Each track as text: "name(" begins a slice, ")" ends it, and "<" or ">" marks a cut end.
  // Fails unless every track is named and its slices nest.
  Tracks tracks() {
    tracer_.write_dump(path("trace"));
    const Call call = shell("decode trace --format perfetto");
    EXPECT_EQ(call.exit_code, 0) << call.err;
    struct Item {
      std::int64_t begin_ns, end_ns;
      std::string text;
    };
    std::map<std::uint64_t, std::string> names;
    std::map<std::string, std::vector<Item>> outermost;
    const auto ns_of = [](double microseconds) { return std::llround(microseconds * 1000); };
    const Json document = parse_json(call.out);
    for (const Json& event : document["traceEvents"]) {
      const std::string name = event["name"].text();
      const char phase = event["ph"].text()[0];
      const Json& args = event["args"];
      if (name == "thread_name") names[event["tid"].whole()] = args["name"].text();
      if (phase == 'M') continue;
      std::vector<Item>& items = outermost[phase == 'C' ? name : names.at(event["tid"].whole())];
      const std::int64_t begin_ns = ns_of(event["ts"].number());
      Item item{begin_ns, begin_ns + ns_of(JsonNode(event)["dur"].number_or_null().value_or(0)),
                phase == 'C' ? args.dump() : name + " "};
      if (phase == 'X') {
        std::string inner;
        for (; !items.empty() && items.back().begin_ns >= begin_ns; items.pop_back()) {
          EXPECT_LE(items.back().end_ns, item.end_ns);
          inner.insert(0, items.back().text);
        }
        item.text = name + (args.contains("began_earlier") ? "(<" : "(");
        item.text += inner + (args.contains("ended_later") ? ">)" : ")");
      }
      EXPECT_LE(items.empty() ? 0 : items.back().end_ns, begin_ns);
      items.push_back(item);
    }
    Tracks all;
    for (const auto& [name, items] : outermost) {
      for (const Item& item : items) all[name] += item.text;
    }
    return all;
  }

  CompactTracer tracer_{{.budget_bytes = 64 * kKiB}};
  CompactTracer::Writer writer_ = tracer_.attach_thread();
};

TEST_F(Perfetto, HasTracksForWorkersTasksPhasesAssistsAndTheHeap) {
  using enum Probe;
  writer_.switch_task(5);
  hit(gc__sweep_end, 70);
  hit(gc__end, 70);
  hit(rt__pause__task, 71, 4);
  hit(rt__taskq__get, 71, 1, 5);
  hit(rt__run__task, 71, 5);
  writer_.emit(events::ScopeReturn{"earlier"});
  writer_.emit(events::ScopeEntry{"\"serve\""});
  writer_.emit(events::Ints{1, 2});
  hit(gc__begin, 71);
  hit(gc__pause__begin, 71);
  hit(gc__pause__stopped, 71, 100, 5);
  hit(gc__mark__begin, 71);
  hit(gc__pause__end, 71, 10, 20);
  hit(gc__background__begin, 70);
  hit(gc__assist__begin, 71, 5);
  hit(gc__assist__end, 71, 5, 9);
  hit(gc__mark_end, 70, 15);
  hit(gc__background__end, 70);
  hit(rt__pause__task, 71, 5);
  hit(rt__sleep__check__sleep, 71, 1);
  hit(rt__sleep__check__wakeup, 71, 1);
  EXPECT_EQ(tracks(), (Tracks{{"GC cycles", "GC cycle(<)GC cycle(>)"},
                              {"GC phases", "sweep(<)mark()"},
                              {"GC pauses", "pause(time to safepoint())"},
                              {"heap", R"({"live_bytes":10,"used_bytes":20})"},
                              {"assists of worker 1 (thread 71)", "assist()"},
                              {"collector (thread 70)", "background GC()"},
                              {"worker 1 (thread 71)",
                               "task 4(<)rt__taskq__get task 5()idle()rt__sleep__check__wakeup "},
                              {"task 5", "earlier(<)\"serve\"(ints >)"}}));

  expect_refusal("decode trace --format perfetto --json", "--out");
  EXPECT_EQ(shell("decode trace --format perfetto --out to").exit_code, 0);
  EXPECT_EQ(contents("to/trace.perfetto.json"), shell("decode trace --format perfetto").out);
}

TEST_F(Perfetto, ManyTasksShareABoundedNumberOfTracks) {
  const auto each = [&](TaskId first, TaskId last, const auto&... event) {
    for (TaskId task = first; task <= last; ++task) {
      writer_.switch_task(task);
      (writer_.emit(event), ...);
    }
  };
  each(1, 1000, events::ScopeEntry{"a"}, events::ScopeReturn{"a"});
  each(1001, 1060, events::ScopeEntry{"b"});
  each(2000, 2000, events::Empty{}, events::Empty{}, events::Empty{});
  const Tracks all = tracks();
  EXPECT_EQ(all.size(), 200U + 50 + 1);
  EXPECT_EQ(all.at("task 2000"), "empty empty empty ");
  EXPECT_EQ(all.at("other tasks 1").size(), 801 * std::strlen("a()") + std::strlen("b(>)"));
  EXPECT_EQ(all.at("other tasks 50"), "b(>)");
  EXPECT_EQ(all.at("other tasks' events").size(), 10 * std::strlen("scope_entry "));
}

TEST_F(Perfetto, AnyEventsGiveNestedSlicesAfterTheTraceHasWrapped) {
  Random random(8);
  for (int count = 0; count < 20'000; ++count) {
    writer_.switch_task(1 + random.below(count % 2 == 0 ? 5 : 400));
    const char* name = std::array{"a", "b", "c"}[random.below(3)];
    random.below(2) == 0 ? writer_.emit(events::ScopeEntry{name})
                         : writer_.emit(events::ScopeReturn{name});
    writer_.emit_on_cpu(
        events::ProbeFired{static_cast<std::uint8_t>(random.below(kProbeNames.size())),
                           static_cast<std::uint32_t>(random.below(3)), random.below(3), 0});
  }
  EXPECT_GT(tracks().size(), 200U);
}

}  // namespace
}  // namespace tare::decode
