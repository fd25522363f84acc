#include <zlib.h>

#include <map>
#include <protozero/pbf_reader.hpp>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/pftrace_fields.h"
#include "reports/traces/decode/testing.h"
#include "reports/traces/decode/times.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"
#include "tracers/compact/adapter/compact_tracer.h"

namespace tare::decode {
namespace {

// Each track as text: "name(" begins a slice, ")" ends it, and "<" or ">" marks a cut end.
using Tracks = std::map<std::string, std::string>;

struct Drawing {
  Tracks tracks;
  std::map<std::string, std::int64_t> time_sums;  // By track, of every start and end.
  std::uint64_t zero_utc_ns = 0;
};

// Fails unless every track is named, its slices nest, and no two things on it start together.
Drawing read_json_timeline(const std::string& text) {
  struct Item {
    std::int64_t begin_ns, end_ns;
    std::string text;
  };
  Drawing drawing;
  std::map<std::uint64_t, std::string> names;
  std::map<std::string, std::vector<Item>> outermost;
  // As Perfetto does it.
  const auto ns_of = [](double microseconds) {
    return static_cast<std::int64_t>(microseconds * 1000);
  };
  const Json document = parse_json(text);
  drawing.zero_utc_ns = parse_utc(document["metadata"]["time_zero"].text()).value();
  for (const Json& event : document["traceEvents"]) {
    const std::string name = event["name"].text();
    const char phase = event["ph"].text()[0];
    const Json& args = event["args"];
    if (name == "thread_name") names[event["tid"].whole()] = args["name"].text();
    if (phase == 'C') {
      for (const char* key : {"live_bytes", "used_bytes"}) {
        drawing.tracks[name + " " + key] += args[key].dump() + " ";
      }
    }
    if (phase == 'M' || phase == 'C') continue;
    const std::string& track = names.at(event["tid"].whole());
    std::vector<Item>& items = outermost[track];
    const std::int64_t begin_ns = ns_of(event["ts"].number());
    Item item{begin_ns, begin_ns + ns_of(JsonNode(event)["dur"].number_or_null().value_or(0)),
              name + " "};
    drawing.time_sums[track] += item.begin_ns + (phase == 'X' ? item.end_ns : 0);
    if (phase == 'X') {
      std::string inner;
      for (; !items.empty() && items.back().begin_ns > begin_ns; items.pop_back()) {
        EXPECT_LT(items.back().begin_ns, item.end_ns);
        EXPECT_LE(items.back().end_ns, item.end_ns);
        inner.insert(0, items.back().text);
      }
      item.text = name + (args.contains("began_earlier") ? "(<" : "(");
      item.text += inner + (args.contains("ended_later") ? ">)" : ")");
    }
    EXPECT_TRUE(items.empty() ||
                (items.back().begin_ns < begin_ns && items.back().end_ns <= begin_ns));
    items.push_back(item);
  }
  for (const auto& [name, items] : outermost) {
    for (const Item& item : items) drawing.tracks[name] += item.text;
  }
  return drawing;
}

// A protobuf message's fields, without its schema.
class Proto {
 public:
  explicit Proto(const std::string& bytes) {
    for (protozero::pbf_reader reader(bytes); reader.next();) {
      const std::uint32_t tag = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers_[tag] = reader.get_uint64();
      } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        texts_[tag].push_back(reader.get_string());
      } else {
        reader.skip();
      }
    }
  }

  std::uint64_t number(auto field, std::uint64_t otherwise = 0) const {
    const auto found = numbers_.find(static_cast<std::uint32_t>(field));
    return found == numbers_.end() ? otherwise : found->second;
  }
  Strings all(auto field) const {
    const auto found = texts_.find(static_cast<std::uint32_t>(field));
    return found == texts_.end() ? Strings() : found->second;
  }
  std::string text(auto field) const { return join(all(field), ""); }
  Proto child(auto field) const { return Proto(text(field)); }

 private:
  std::map<std::uint32_t, std::uint64_t> numbers_;
  std::map<std::uint32_t, Strings> texts_;
};

Strings packets_of(const std::string& file) {
  Strings packets;
  for (const std::string& packet : Proto(file).all(pftrace::Trace::kPacket)) {
    const std::string deflated = Proto(packet).text(pftrace::TracePacket::kCompressedPackets);
    if (deflated.empty()) {
      packets.push_back(packet);
      continue;
    }
    std::string block(512 * kKiB, '\0');
    uLongf size = block.size();
    EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(block.data()), &size,
                         reinterpret_cast<const Bytef*>(deflated.data()), deflated.size()),
              Z_OK);
    for (std::string& inner : packets_of(block.substr(0, size)))
      packets.push_back(std::move(inner));
  }
  return packets;
}

// ci/test-perfetto checks the field numbers, against the real viewer.
Drawing read_pftrace(const std::string& file) {
  using namespace pftrace;
  const Strings packets = packets_of(file);
  const Proto first(packets.at(0));
  const std::uint64_t default_track = first.child(TracePacket::kDefaults)
                                          .child(TracePacketDefaults::kTrackEventDefaults)
                                          .number(TrackEventDefaults::kTrackUuid);
  Drawing drawing;
  drawing.zero_utc_ns =
      Proto(first.child(TracePacket::kClockSnapshot).all(ClockSnapshot::kClocks).at(1))
          .number(Clock::kTimestamp);
  std::map<std::uint64_t, std::string> tracks;
  std::map<InternedData, std::map<std::uint64_t, std::string>> interned;
  std::uint64_t last_ns = 0;
  for (const std::string& bytes : packets) {
    const Proto packet(bytes);
    const Proto descriptor = packet.child(TracePacket::kTrackDescriptor);
    tracks[descriptor.number(TrackDescriptor::kUuid)] = descriptor.text(TrackDescriptor::kName);
    for (const auto kind : {InternedData::kEventNames, InternedData::kDebugAnnotationNames}) {
      for (const std::string& entry : packet.child(TracePacket::kInternedData).all(kind)) {
        interned[kind][Proto(entry).number(InternedName::kIid)] =
            Proto(entry).text(InternedName::kName);
      }
    }
    const Proto event = packet.child(TracePacket::kTrackEvent);
    const auto type = static_cast<EventType>(event.number(TrackEvent::kType));
    if (type == EventType{}) continue;
    std::uint64_t ns = packet.number(TracePacket::kTimestamp);
    if (packet.number(TracePacket::kTimestampClockId) == 0) ns = last_ns += ns;
    const std::string& track = tracks.at(event.number(TrackEvent::kTrackUuid, default_track));
    std::string& text = drawing.tracks[track];
    if (type == EventType::kCounter) {
      text += std::to_string(event.number(TrackEvent::kCounterValue)) + " ";
      continue;
    }
    drawing.time_sums[track] += static_cast<std::int64_t>(ns);
    if (type != EventType::kSliceEnd) {
      text += interned[InternedData::kEventNames].at(event.number(TrackEvent::kNameIid));
      text += type == EventType::kInstant ? " " : "(";
    }
    for (const std::string& annotation : event.all(TrackEvent::kDebugAnnotations)) {
      const std::string& key = interned[InternedData::kDebugAnnotationNames].at(
          Proto(annotation).number(DebugAnnotation::kNameIid));
      text += key == "began_earlier" ? "<" : key == "ended_later" ? ">" : "";
    }
    if (type == EventType::kSliceEnd) text += ")";
  }
  return drawing;
}

class Perfetto : public Decode {
 protected:
  ~Perfetto() override { compact::set_task(compact::kThreadTask); }

  void hit(Probe probe, std::uint32_t thread, std::uint64_t first = 0, std::uint64_t second = 0) {
    writer_.emit(events::ProbeFired{static_cast<std::uint8_t>(probe), thread, first, second});
  }

  // Fails unless both encodings draw the same.
  Tracks tracks_of(const std::string& input) const {
    const Call call = shell("decode --format perfetto " + input);
    EXPECT_EQ(call.exit_code, 0) << call.err;
    const Drawing json = read_json_timeline(call.out);
    const Drawing protobuf = read_pftrace(shell("decode --format pftrace " + input).out);
    EXPECT_EQ(protobuf.tracks, json.tracks);
    EXPECT_EQ(protobuf.time_sums, json.time_sums);
    EXPECT_EQ(protobuf.zero_utc_ns, json.zero_utc_ns);
    return json.tracks;
  }

  // The test's thread writes last as its own task, so that its name is on no other track.
  Tracks tracks() {
    compact::set_task(compact::kThreadTask);
    writer_.emit(events::Empty{});
    tracer_.write_dump(path("trace"));
    Tracks all = tracks_of("trace");
    const std::string own = "task " + std::to_string(gettid()) + " (";
    EXPECT_EQ(std::erase_if(all, [&](const auto& it) { return it.first.starts_with(own); }), 1U);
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
                              {"heap live_bytes", "10 "},
                              {"heap used_bytes", "20 "},
                              {"assists of worker 1 (thread 71)", "assist()"},
                              {"collector (thread 70)", "background GC()"},
                              {"worker 1 (thread 71)",
                               "task 4(<)rt__taskq__get task 5()idle()rt__sleep__check__wakeup "},
                              {"task 5", "earlier(<)\"serve\"(ints >)"}}));

  expect_refusal("decode trace --format perfetto --json", "--out");
  EXPECT_EQ(shell("decode trace --format perfetto --out to").exit_code, 0);
  EXPECT_EQ(contents("to/trace.perfetto.json"), shell("decode trace --format perfetto").out);
  EXPECT_EQ(shell("decode trace --format pftrace --out to").exit_code, 0);
  EXPECT_EQ(contents("to/trace.pftrace"), shell("decode trace --format pftrace").out);
}

TEST_F(Perfetto, ABlockedThreadHasANamedTrackAndReachesTheEnd) {
  for (const auto& [budget_bytes, flags] :
       {std::pair(64 * kKiB, ""), std::pair(64 * kKiB, " --last 10us"),
        std::pair(4 * kMiB, " --last 100us")}) {
    const std::string id = std::to_string(dump_blocked_thread(path("blocked"), budget_bytes));
    EXPECT_EQ(tracks_of(std::string("blocked") + flags)["task " + id + " (stuck\\n)"],
              "outer(<inner(<waiting for {} {} >)>)");
    const Json document =
        parse_json(shell(std::string("decode blocked --format perfetto") + flags).out);
    double last_us = 0;
    for (const Json& event : document["traceEvents"]) {
      last_us = std::max(last_us, event["ts"].number());
      if (event["name"] != "outer") continue;
      EXPECT_EQ(event["ts"].number(), 0);
      EXPECT_GE(event["dur"].number() + 0.01, last_us);
      EXPECT_LT(parse_utc(event["args"]["time"].text()),
                parse_utc(document["metadata"]["time_zero"].text()));
    }
  }
}

TEST_F(Perfetto, KeepsToWhatTheViewerCanNest) {
  compact::Module module({});
  auto batch = module.batch();
  static constinit compact::Site entry{.format = "in", .name = compact::kScopeEntryName};
  static constinit compact::Site exit{.format = "in", .name = compact::kScopeReturnName};
  for (int count = 0; count < 300; ++count) batch.emit(entry);
  for (int count = 0; count < 2; ++count) TARE_TRACE(batch, "tick");
  for (int count = 0; count < 301; ++count) batch.emit(exit);
  batch.flush();
  ASSERT_TRUE(module.dump(path("deep").c_str()));
  std::string wanted = "in(<";
  for (int level = 1; level < 254; ++level) wanted += "in(";
  EXPECT_EQ(tracks_of("deep").begin()->second, wanted + "tick tick " + std::string(254, ')'));
  EXPECT_CONTAINS(shell("decode deep --format pftrace").err, "47 slice(s) left out");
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
