// Holds the adapter of each peer that is installed to the same behaviour.
#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <thread>

#include "installed_peers.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

struct Seen {
  const EventInfo* event;
  std::vector<std::variant<std::uint64_t, std::int64_t, double, std::string>> fields;
  TraceContext context;
  std::uint32_t context_id;

  void add(std::string_view text) { fields.emplace_back(std::string(text)); }
  void add(auto number) { fields.emplace_back(number); }
  std::uint64_t number(std::size_t index) const { return std::get<0>(fields.at(index)); }
  bool operator==(const Seen&) const = default;
};

Seen copy_of(const TraceRecord& record) {
  Seen seen{record.event, {}, record.context, record.context_id};
  for (const FieldValue& field : record.fields) {
    std::visit([&](auto value) { seen.add(value); }, field);
  }
  return seen;
}

struct Trace {
  std::vector<Seen> events;
  std::vector<std::uint64_t> times;
  TraceTotals totals;

  void operator()(const TraceRecord& record) {
    events.push_back(copy_of(record));
    times.push_back(record.utc_ns);
  }
};

Trace read_trace(auto& tracer) {
  Trace trace;
  trace.totals = tracer.read_back([&](const TraceRecord& record) { trace(record); });
  return trace;
}

// Converts to the lowest or the highest value of any field.
struct Edge {
  bool high;

  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    static const std::string text = "{} \"%s\" \t\xff id=1 " + std::string(200, 'x') + "\n";
    if constexpr (std::same_as<T, std::string_view>) {
      return high ? std::string_view(text) : std::string_view();
    } else {
      return high ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    }
  }
};

template <Event E>
E edge_event(bool high) {
  return E{}.apply(
      [high]<class... Fields>(Fields... /*fields*/) { return E{Edge{high}.operator Fields()...}; });
}

Seen expected(const Event auto& event, TraceContext context, std::uint32_t context_id) {
  return event.apply([&](auto... fields) {
    const std::array<FieldValue, sizeof...(fields)> values{widen(fields)...};
    return copy_of({&event.kInfo, values, 0, context, context_id});
  });
}

void pin_to_this_cpu() {
  cpu_set_t cpus{};
  CPU_SET(sched_getcpu(), &cpus);
  ASSERT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

// Events are Ints{task, number}. Checks that each has its task, and returns the numbers by task.
std::map<TaskId, std::vector<std::uint64_t>> numbers_by_task(const Trace& trace) {
  std::map<TaskId, std::vector<std::uint64_t>> numbers;
  std::uint64_t misattributed = 0;
  for (const Seen& seen : trace.events) {
    misattributed += seen.context != TraceContext::kTask || seen.context_id != seen.number(0);
    numbers[seen.context_id].push_back(seen.number(1));
  }
  EXPECT_EQ(misattributed, 0U);
  for (const auto& [task, some] : numbers) {
    EXPECT_TRUE(std::adjacent_find(some.begin(), some.end(), std::greater_equal()) == some.end())
        << "task " << task << " is out of order";
  }
  return numbers;
}

void expect_accounted(const Trace& trace, std::uint64_t emitted, std::uint64_t budget_bytes) {
  const std::uint64_t known = trace.events.size() + trace.totals.lost_events;
  EXPECT_EQ(known + trace.totals.aged_out_events.value_or(emitted - known), emitted);
  EXPECT_LT(known, emitted);
  EXPECT_LE(trace.totals.occupied_bytes, budget_bytes);
  EXPECT_GE(trace.totals.occupied_bytes, trace.events.size() * sizeof(events::Ints));
}

template <Tracer T>
class Peer : public testing::Test {};
TYPED_TEST_SUITE(Peer, InstalledPeers);

TYPED_TEST(Peer, EveryEventComesBackWithEdgeValuesInBothContexts) {
  TypeParam tracer({.budget_bytes = 4 * kMiB});
  std::vector<Seen> emitted;
  std::jthread([&] {
    pin_to_this_cpu();
    auto writer = tracer.attach_thread();
    writer.switch_task(UINT32_MAX);
    const auto emit = [&](const auto& event) {
      writer.emit(event);
      emitted.push_back(expected(event, TraceContext::kTask, UINT32_MAX));
      writer.emit_on_cpu(event);
      emitted.push_back(expected(event, TraceContext::kCpu, sched_getcpu()));
    };
    [&]<Event... Events>(EventList<Events...> /*catalogue*/) {
      for (const bool high : {false, true}) (emit(edge_event<Events>(high)), ...);
    }(events::Catalogue{});
  }).join();
  const Trace trace = read_trace(tracer);
  EXPECT_TRUE(trace.events == emitted);
  EXPECT_EQ(trace.totals.lost_events, 0U);
}

TYPED_TEST(Peer, KeepsTheNewestAndReadsTheSameTwice) {
  const std::uint32_t budget_bytes = 256 * kKiB * std::thread::hardware_concurrency();
  const std::uint32_t count = budget_bytes / 5;
  std::jthread([&] {
    pin_to_this_cpu();
    TypeParam tracer({.budget_bytes = budget_bytes});
    auto writer = tracer.attach_thread();
    writer.switch_task(7);  // Long overwritten by the end.
    for (std::uint32_t number = 0; number < count; ++number) writer.emit(events::Ints{7, number});

    const Trace trace = read_trace(tracer);
    expect_accounted(trace, count, budget_bytes);
    EXPECT_EQ(trace.totals.lost_events, 0U);
    const std::vector<std::uint64_t> numbers = numbers_by_task(trace)[7];
    ASSERT_GT(numbers.size(), 500U);
    EXPECT_EQ(numbers.back(), count - 1);
    EXPECT_EQ(numbers.front(), count - numbers.size());

    const Trace again = read_trace(tracer);
    EXPECT_TRUE(again.events == trace.events);
    EXPECT_TRUE(again.times == trace.times);
    EXPECT_EQ(again.totals.occupied_bytes, trace.totals.occupied_bytes);
  }).join();
}

TYPED_TEST(Peer, ThreadsThatSwitchTasksAreNeverMistakenForEachOther) {
  constexpr std::uint32_t kThreads = 8;
  constexpr std::uint32_t kEvents = 60'000;
  TypeParam tracer({.budget_bytes = 4 * kMiB});
  {
    std::array<std::jthread, kThreads> threads;
    for (std::uint32_t index = 0; index < kThreads; ++index) {
      threads[index] = std::jthread([&tracer, index] {
        auto writer = tracer.attach_thread();
        for (std::uint32_t number = 0; number < kEvents; ++number) {
          const TaskId task = 1 + 10 * index + number / (1 + index * index) % 10;
          writer.switch_task(task);
          writer.emit(events::Ints{task, number});
        }
      });
    }
  }
  const Trace trace = read_trace(tracer);
  expect_accounted(trace, kThreads * kEvents, 4 * kMiB);
  EXPECT_GE(numbers_by_task(trace).size(), 10U);
}

TYPED_TEST(Peer, ATaskKeepsItsOrderFromThreadToThread) {
  TypeParam tracer({.budget_bytes = 4 * kMiB});
  auto writer = tracer.attach_thread();
  for (std::uint32_t number = 0; number < 100; number += 2) {
    writer.switch_task(3);
    writer.emit(events::Ints{3, number});
    std::jthread([&] {
      auto other = tracer.attach_thread();
      other.switch_task(3);
      other.emit(events::Ints{3, number + 1});
    }).join();
  }
  EXPECT_EQ(numbers_by_task(read_trace(tracer))[3].size(), 100U);
}

// Longer than 32 bits of ticks last on any processor of over 2 GHz.
TYPED_TEST(Peer, ASilenceIsNotCutShort) {
  constexpr std::chrono::milliseconds kSilence{2300};
  TypeParam tracer({.budget_bytes = 4 * kMiB});
  auto writer = tracer.attach_thread();
  writer.switch_task(1);
  writer.emit(events::Empty{});
  const std::uint64_t before_ns = utc_ns();
  std::this_thread::sleep_for(kSilence);
  writer.emit(events::Empty{});
  const Trace trace = read_trace(tracer);
  ASSERT_EQ(trace.times.size(), 2U);
  EXPECT_LT(trace.times[0], before_ns + kNsPerSecond / 2);
  EXPECT_GT(trace.times[1], before_ns + kNsPerSecond);
  EXPECT_LT(trace.times[1], utc_ns() + kNsPerSecond / 2);
}

}  // namespace
}  // namespace tare
