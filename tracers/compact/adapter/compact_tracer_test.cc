#include "tracers/compact/adapter/compact_tracer.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "runtime/probes/probes.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/testing/support.h"

namespace tare {
namespace {

static_assert(Tracer<CompactTracer> && Tracer<CompactCoarseTracer> &&
              Tracer<CompactNonTemporalTracer> && Tracer<CompactTlvTracer>);

TracerConfig config_with(std::string_view name, std::string_view value) {
  TracerConfig config{kMiB, Settings(CompactTracer::parameters())};
  config.settings.set(name, value);
  return config;
}

// ns_per_slice() throws unless the pool accounts for every slice.
TEST(CompactTracer, TimesItsAllocatorOnlyWhenAsked) {
  std::vector<Metric> metrics;
  CompactTracer(config_with("tracing", "on")).report(metrics);
  EXPECT_TRUE(metrics.empty());
  CompactTracer(config_with("slice", "64")).report(metrics);
  ASSERT_EQ(metrics.size(), 1U);
  EXPECT_EQ(metrics[0].name, "ns_per_slice");
  EXPECT_THROW(CompactTracer(config_with("slice", "4096")), UsageError);
}

TEST(CompactTracer, ReadsBackEventsWithTheirContexts) {
  for (const char* backing : {"memory", "file"}) {
    CompactTracer tracer(config_with("backing", backing));
    auto writer = tracer.attach_thread();
    writer.switch_task(7);
    writer.emit(events::String{1, 2, std::string(5000, 'a')});
    writer.emit_on_cpu(events::Ints{3, 4});
    std::vector<std::string_view> names;
    const TraceTotals totals = tracer.read_back([&](const TraceRecord& record) {
      names.push_back(record.event->name);
      if (record.context == TraceContext::kCpu) {
        EXPECT_EQ(record.fields[1], widen(4U));
      } else {
        EXPECT_EQ(record.context_id, 7U);
        EXPECT_EQ(std::get<std::string_view>(record.fields[2]),
                  std::string(compact::kMaxStringBytes - 12, 'a'));
        EXPECT_TRUE(record.cut);
      }
    });
    EXPECT_EQ(names, (std::vector<std::string_view>{"string", "ints"}));
    EXPECT_EQ(totals.lost_events, 0U);
    EXPECT_EQ(totals.aged_out_events, 0U);
  }
  compact::set_task(compact::kThreadTask);
}

TEST(CompactTracer, NumbersClientsThatItsModuleDoesNot) {
  CompactTracer tracer({.budget_bytes = kMiB});
  std::vector<std::uint32_t> ids(70'000);
  for (std::size_t at = 0; at < ids.size(); ++at) ids[at] = tracer.add_client(std::to_string(at));
  EXPECT_EQ(tracer.add_client("69000"), ids[69'000]);
  auto writer = tracer.attach_thread();
  for (const int at : {0, 50'000, 69'999}) writer.emit_for_client(ids[at], events::Empty{});
  compact::Lines names;
  tracer.read_back([&](const TraceRecord& record) { names.emplace_back(record.client); });
  EXPECT_EQ(names, (compact::Lines{"0", "50000", "69999"}));
}

TEST(CompactTracer, ADumpNamesEachProbe) {
  static_assert(DumpingTracer<CompactTracer>);
  CompactTracer tracer({.budget_bytes = kMiB});
  auto writer = tracer.attach_thread();
  writer.emit_on_cpu(events::ProbeFired{static_cast<std::uint8_t>(Probe::gc__end), 1, 0, 0});
  writer.emit_on_cpu(events::ProbeFired{255, 1, 0, 0});
  const ScratchFolder folder;
  tracer.write_dump(folder / "trace");
  const compact::Reader reader(folder / "trace");
  ASSERT_EQ(reader.sources().size(), 2U);
  EXPECT_EQ(reader.sources()[0].name, "gc__end");
  EXPECT_EQ(reader.sources()[1].name, "probe_fired");
  tracer.read_back([](const TraceRecord& record) { EXPECT_EQ(record.event->name, "probe_fired"); });
  EXPECT_THROW(tracer.write_dump(folder / "absent/trace"), UsageError);
}

TEST(CompactTracer, TakesTheRseqStandInOnlyUnderValgrind) {
  ASSERT_EQ(setenv("TARE_RSEQ_STAND_IN", "1", 1), 0);
  const CompactTracer tracer({.budget_bytes = kMiB});
  unsetenv("TARE_RSEQ_STAND_IN");
  EXPECT_FALSE(compact::rseq_stand_in_is_used());
}

TEST(CompactTracer, RecordsNothingWhenSwitchedOff) {
  CompactTracer tracer(config_with("tracing", "off"));
  tracer.attach_thread().emit(events::Empty{});
  EXPECT_EQ(tracer.read_back([](const TraceRecord&) { ADD_FAILURE(); }).occupied_bytes, 0U);
  EXPECT_THROW(CompactTracer{config_with("tracing", "maybe")}, UsageError);
}

template <class T>
double bytes_per_event(const Event auto& event) {
  T tracer({.budget_bytes = 256 * kKiB});
  auto writer = tracer.attach_thread();
  for (int count = 0; count < 100'000; ++count) writer.emit(event);
  double events = 0;
  const TraceTotals totals = tracer.read_back([&](const TraceRecord&) { ++events; });
  return static_cast<double>(totals.occupied_bytes) / events;
}

TEST(CompactTracer, AllOverheadIsWithinThreePercentOfHeaderAndFields) {
  EXPECT_LE(bytes_per_event<CompactTracer>(events::Empty{}), 4 * 1.03);
  EXPECT_LE(bytes_per_event<CompactTracer>(events::Ints{}), 12 * 1.03);
  EXPECT_LE(bytes_per_event<CompactTracer>(events::String{1, 2, "0123456789abcdef"}), 33 * 1.03);
  EXPECT_LE(bytes_per_event<CompactTracer>(events::Packet{}), 21 * 1.03);
}

TEST(CompactTracer, TlvEntriesAreAsLargeAsCephs) {
  EXPECT_NEAR(bytes_per_event<CompactTlvTracer>(events::Empty{}), 16, 0.5);
  EXPECT_NEAR(bytes_per_event<CompactTlvTracer>(events::Ints{}), 24, 0.7);
  EXPECT_NEAR(bytes_per_event<CompactTlvTracer>(events::String{1, 2, "0123456789abcdef"}), 48, 1.4);
  EXPECT_NEAR(bytes_per_event<CompactTlvTracer>(events::Packet{}), 40, 1.2);
}

}  // namespace
}  // namespace tare
