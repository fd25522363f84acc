#include "tracers/text/text_tracer.h"

#include <gtest/gtest.h>

#include <map>

#include "runtime/base/random.h"
#include "runtime/base/run_threads.h"
#include "tracers/support/message.h"

namespace tare {
namespace {

TEST(TextTracer, AnyStringComesBackUpToTheLimit) {
  TextTracer tracer({.budget_bytes = 1 << 20});
  Random random(1);
  std::vector<std::string> names(500);
  auto writer = tracer.attach_thread();
  writer.switch_task(7);
  for (std::string& name : names) {
    name.resize(random.below(300));
    for (char& letter : name) letter = static_cast<char>(random.next());
    writer.emit(events::String{UINT64_MAX, 0, name});
  }
  std::size_t next = 0;
  tracer.read_back([&](const TraceRecord& record) {
    EXPECT_EQ(record.context_id, 7U);
    EXPECT_EQ(record.fields[0], widen(UINT64_MAX));
    const std::string_view name = names.at(next++);
    EXPECT_EQ(record.fields[2], widen(name.substr(0, 254)));
    EXPECT_EQ(record.cut, name.size() > 254);
  });
  EXPECT_EQ(next, names.size());
}

TEST(TextTracer, KeepsEachThreadsNewestAndAccountsForTheRest) {
  constexpr std::uint32_t kEvents = 20'000;
  TextTracer tracer({.budget_bytes = 64 << 10});
  run_threads(4, [&](TaskId task) {
    auto writer = tracer.attach_thread();
    writer.switch_task(task);
    for (std::uint32_t index = 0; index < kEvents; ++index) {
      writer.emit(events::Ints{task, index});
    }
  });
  std::uint64_t readable = 0;
  std::map<TaskId, std::uint64_t> last;
  const TraceTotals totals = tracer.read_back([&](const TraceRecord& record) {
    const auto index = std::get<std::uint64_t>(record.fields[1]);
    EXPECT_EQ(record.fields[0], widen(record.context_id));
    EXPECT_EQ(index, last.try_emplace(record.context_id, index - 1).first->second + 1);
    last[record.context_id] = index;
    ++readable;
  });
  for (const auto& entry : last) EXPECT_EQ(entry.second, kEvents - 1);
  EXPECT_EQ(readable + *totals.aged_out_events, 4 * kEvents);
  EXPECT_EQ(totals.lost_events, 0U);
  EXPECT_LE(totals.occupied_bytes, 64U << 10);
}

TEST(Message, RecoversEveryKindOfField) {
  constexpr std::array<FieldInfo, 4> kFields{{{"a", FieldType::kString},
                                              {"b", FieldType::kI8},
                                              {"c", FieldType::kF32},
                                              {"d", FieldType::kF64}}};
  const EventInfo event{0, "mixed", "<{}> {} {} {}.", kFields};
  std::vector<FieldValue> fields;
  ASSERT_TRUE(parse_message(event, "<x> 1> -128 0.1 1e-300.", fields));
  EXPECT_EQ(fields, (std::vector{widen("x> 1"), widen(-128), widen(0.1F), widen(1e-300)}));
  EXPECT_FALSE(parse_message(event, "<x> -128 0.1 1e-300", fields));
  EXPECT_FALSE(parse_message(event, "<x> many 0.1 1.", fields));
}

}  // namespace
}  // namespace tare
