#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <barrier>
#include <cerrno>
#include <cstring>

#include "tracers/compact/bindings/c_module.h"
#include "tracers/compact/bindings/short_c_string.h"
#include "tracers/compact/bindings/testing/c_calls.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

class CInterface : public testing::TestWithParam<const CCalls*> {
 protected:
  const CCalls& calls = *GetParam();
  CModule module{{.dictionary_bytes = 8 * kKiB}};
};

INSTANTIATE_TEST_SUITE_P(From, CInterface, testing::Values(&kCallsFromC, &kCallsFromCxx),
                         [](const auto& test) { return test.index == 0 ? "C11" : "Cxx17"; });

TEST_P(CInterface, ReadsBackWhatPrintfPrints) {
  const std::size_t page = getpagesize();
  auto* const memory = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  std::memset(memory, 'e', page);
  static Lines expected;
  expected.clear();
  for (int hit = 0; hit < 2; ++hit) {
    calls.formats(&module, memory + page - 3, [](const char* text) {
      EXPECT_EQ(errno, ENOENT);
      append_escaped(expected.emplace_back(), text);
    });
  }
  munmap(memory, 2 * page);
  EXPECT_THAT(messages(Reader(module)), testing::ElementsAreArray(expected));
}

TEST_P(CInterface, LevelsBelowTheThresholdAreNotEvaluated) {
  tare_set_level(&module, TARE_LEVEL_WARNING);
  EXPECT_EQ(tare_get_level(&module), TARE_LEVEL_WARNING);
  tare_set_task(77);
  EXPECT_EQ(calls.levels(&module), 3);
  tare_set_task(kThreadTask);
  tare_freeze(&module);
  EXPECT_TRUE(tare_frozen(&module));
  EXPECT_EQ(calls.levels(&module), 0);
  tare_thaw(&module);
  tare_set_enabled(&module, false);
  EXPECT_EQ(calls.levels(&module), 0);
  EXPECT_EQ(calls.levels(nullptr), 0);

  const Reader reader(module);
  EXPECT_EQ(messages(reader), (Lines{"warning 1", "error 2 on a CPU", "bare", "none 3"}));
  std::vector<Level> levels;
  reader.read(Order::kByTime, [&](const Record& record) {
    levels.push_back(record.source->level);
    EXPECT_EQ(record.context == Context::kCpu, levels.back() == Level::kError);
    EXPECT_TRUE(record.context == Context::kCpu || record.context_id == 77);
  });
  EXPECT_EQ(levels, (std::vector{Level::kWarning, Level::kError, Level::kError, Level::kNone}));
}

TEST_P(CInterface, ScopesEndWithTheirBlocks) {
  calls.scopes(&module);
  calls.scopes(nullptr);
  Lines lines;
  Reader(module).read(Order::kByTime, [&](const Record& record) {
    append_message(lines.emplace_back(record.source->name == kScopeEntryName ? "+" : "-"), record);
  });
  EXPECT_EQ(lines, (Lines{"+scopes", "+{100%d}", "-{100%d}", "+{100%d}", "-{100%d}", "-scopes"}));
}

TEST_P(CInterface, ClientsKeepTheirNamesWithOrWithoutANumber) {
  const tare_client first = tare_module_client(&module, "first");
  for (int count = 0; count < 1000; ++count)
    tare_module_client(&module, std::to_string(count).c_str());
  const tare_client late = tare_module_client(&module, "late");
  ASSERT_EQ(late.id, kUnnumberedClient);
  for (const tare_client* client : {&first, &late, &first}) calls.for_client(&module, client);
  const Reader reader(module);
  EXPECT_EQ(messages(reader), (Lines{"[first] read 7", "[late] read 7", "[first] read 7"}));
  Lines names;
  reader.read(Order::kByTime,
              [&](const Record& record) { names.emplace_back(record.client_name); });
  EXPECT_EQ(names, (Lines{"first", "late", "first"}));
}

TEST_P(CInterface, ThreadsMayRaceToASitesFirstHit) {
  constexpr unsigned kThreads = 4;
  constexpr unsigned kEvents = 2000;
  std::barrier start(kThreads);
  run_threads(kThreads, [&](std::uint32_t writer) {
    start.arrive_and_wait();
    for (unsigned number = 0; number < kEvents; ++number) calls.numbered(&module, writer, number);
  });
  const Reader reader(module);
  std::array<unsigned, kThreads> next{};
  for (const std::string& line : messages(reader)) {
    const unsigned number = next.at(line[0] - '0')++;
    ASSERT_EQ(line, fmt::format("{} {:.{}} {}", line[0], "abc", number % 4, number));
  }
  EXPECT_THAT(next, testing::Each(kEvents));
  EXPECT_EQ(reader.sources().size(), 1U);
}

TEST(CModule, ASiteThatAnotherThreadIsPlanningStillRecords) {
  CModule module({});
  tare_site_ site = TARE_SITE_(TARE_LEVEL_NONE, TARE_FOR_TASK_, "%d and %d");
  site.claimed = 1;
  tare_values_ values{.words = {5}};
  site.write(&module, &site, &values, TARE_I32_);
  EXPECT_EQ(site.write, tare_write_first_);
  EXPECT_EQ(messages(Reader(module)), Lines{"5 and %d"});
}

TEST(CModule, StringsOfEveryLengthAndAlignmentStopAtTheirEndOrPrecision) {
  alignas(16) std::array<char, 320> text;
  for (std::size_t start = 0; start < 16; ++start) {
    for (std::size_t size = 0; size < 290; ++size) {
      text.fill(0);
      std::fill_n(&text[start], size, 'x');
      for (const std::size_t limit : {size / 2, size, size + 1, kMaxStringBytes}) {
        ASSERT_EQ(std::min(short_c_string(&text[start], limit).size, kShortStringBytes + 1),
                  std::min({size, limit, kShortStringBytes + 1}));
      }
    }
  }
}

TEST(CModule, ATriggerSavesTheEventsBeforeIt) {
  const ScratchFolder folder;
  const std::string path = folder / "saved";
  tare_options options = tare_default_options();
  options.recode = true;
  options.triggers.path = path.c_str();
  options.triggers.before_ns = 600 * kNsPerSecond;
  options.triggers.after_ns = 0;
  tare_module* const module = tare_module_create(&options, nullptr);
  TARE_PRINTF(module, "before");
  EXPECT_TRUE(tare_trigger(module, "why"));
  EXPECT_FALSE(tare_trigger(nullptr, "why"));
  tare_module_destroy(module);
  EXPECT_THAT(messages(Reader(path)), testing::ElementsAre("before", testing::HasSubstr("why")));
}

TEST(CModule, FailuresAreValues) {
  tare_options options = tare_default_options();
  options.budget_bytes = 1;
  tare_error error;
  EXPECT_EQ(tare_module_create(&options, &error), nullptr);
  EXPECT_THAT(error.message, testing::ContainsRegex("budget.*; give from"));
  EXPECT_EQ(tare_module_create(&options, nullptr), nullptr);
  EXPECT_EQ(tare_dump(nullptr, "unused"), EINVAL);
  tare_module_destroy(nullptr);

  options = tare_default_options();
  options.name = "from C";
  tare_module* const module = tare_module_create(&options, &error);
  TARE_PRINTF(module, "kept");
  const ScratchFolder folder;
  EXPECT_EQ(tare_dump(module, (folder / "missing/dump").c_str()), ENOENT);
  EXPECT_EQ(tare_dump_fd(module, -1), EBADF);
  ASSERT_EQ(tare_dump(module, (folder / "dump").c_str()), 0);
  tare_module_destroy(module);
  const Reader reader(folder / "dump");
  EXPECT_EQ(reader.info().module, "from C");
  EXPECT_EQ(messages(reader), Lines{"kept"});
}

}  // namespace
}  // namespace tare::compact
