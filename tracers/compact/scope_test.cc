#include <gtest/gtest.h>

#include <stdexcept>

#include "tracers/compact/reader/message.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

// "+name" for an entry and "-name" for a return.
Lines scope_events(const ModuleBase& module) {
  Lines lines;
  Reader(module).read(Order::kByTime, [&](const Record& record) {
    const std::string& kind = record.source->name;
    lines.emplace_back(kind == kScopeEntryName ? "+" : kind == kScopeReturnName ? "-" : "");
    append_message(lines.back(), record);
  });
  return lines;
}

void descend(Module& module, int depth) {
  TARE_SCOPE(module, __func__);
  if (depth == 0) throw std::runtime_error("bottom");
  descend(module, depth - 1);
}

TEST(Scope, NestsAndIsLeftByAnException) {
  Module module({});
  {
    TARE_SCOPE(module, "outer {{1}}");
    TARE_SCOPE(module, "inner");
    TARE_TRACE(module, "plain");
    EXPECT_THROW(descend(module, 1), std::runtime_error);
  }
  EXPECT_EQ(scope_events(module), (Lines{"+outer {1}", "+inner", "plain", "+descend", "+descend",
                                         "-descend", "-descend", "-inner", "-outer {1}"}));
}

TEST(Scope, TheSwitchNeverSplitsAPairButFreezingDoes) {
  Module module({});
  {
    TARE_SCOPE(module, "on at entry");
    module.set_enabled(false);
  }
  {
    TARE_SCOPE(module, "off at entry");
    module.set_enabled(true);
  }
  {
    TARE_SCOPE(module, "frozen");
    module.freeze();
  }
  EXPECT_EQ(scope_events(module), (Lines{"+on at entry", "-on at entry", "+frozen"}));
}

TEST(Scope, EachEventTakesOnlyItsHeader) {
  Module module({});
  for (int count = 0; count < 50'000; ++count) {
    TARE_SCOPE(module, "a name that is much longer than four bytes");
  }
  const Totals totals = Reader(module).totals();
  EXPECT_EQ(totals.readable_events, 100'000U);
  EXPECT_LE(totals.occupied_bytes, 412'000U);
}

}  // namespace
}  // namespace tare::compact
