#include <gtest/gtest.h>

#include "runtime/base/cpu_list.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/integers.h"
#include "runtime/base/paths.h"
#include "runtime/base/percentile.h"
#include "runtime/base/random.h"
#include "runtime/base/settings.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

TEST(Units, SizesReadAsPeopleTypeThem) {
  for (const char* text : {"64MiB", "64 MiB", "64mib", "64M", "65536k", "0.0625GiB", "67108864",
                           "67108864B", "6.7108864e7"}) {
    EXPECT_EQ(parse_bytes(text), 64 * kMiB) << text;
  }
  EXPECT_EQ(parse_bytes("64MB"), 64'000'000U);
  for (const char* text :
       {"", "MiB", "-1", "-0", "1iB", "1,5GiB", "nan", "inf", "1e30", "0x10", "1MiBs", "1 2"}) {
    EXPECT_EQ(parse_bytes(text), std::nullopt) << text;
  }
}

TEST(Units, CountsAreWhole) {
  EXPECT_EQ(parse_count("100k"), 100'000U);
  EXPECT_EQ(parse_count("1e6"), 1'000'000U);
  for (const char* text : {"1.5", "1.0001k", "1KiB", "9007199254740993", "ten"}) {
    EXPECT_EQ(parse_count(text), std::nullopt) << text;
  }
}

TEST(Units, AnyCountOrSizeSurvivesBeingWrittenDown) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t value = random.next() >> (16 + random.below(48));
    const std::string thousandths = std::to_string(1000 + value % 1000).substr(1);
    EXPECT_EQ(parse_count(std::to_string(value / 1000) + "." + thousandths + "k"), value);
    EXPECT_NEAR(static_cast<double>(parse_bytes(format_bytes(value)).value()),
                static_cast<double>(value), static_cast<double>(value) / 1000);
  }
}

TEST(Integers, AreDigitsAndNothingElse) {
  EXPECT_EQ(parse_integer("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parse_integer<int>("-1"), -1);
  EXPECT_EQ(parse_integer("ff", 16), 255U);
  for (const char* text : {"", "-1", "+1", " 1", "1 ", "1k", "0x1", "18446744073709551616"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(CpuList, ReadsBackWhatItWrites) {
  EXPECT_EQ(format_cpu_list(parse_ranges("5, 0-2,1,7-8")), "0-2,5,7-8");
  for (const char* bad : {"", "1,", "-1", "2-1", "1-2-3", "a", "1k", "1e2", "0-99999999999"}) {
    EXPECT_TRUE(parse_ranges(bad).empty()) << bad;
  }
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<unsigned> cpus{random.below(3)};
    while (random.below(10) != 0) cpus.push_back(cpus.back() + 1 + random.below(2));
    EXPECT_EQ(parse_ranges(format_cpu_list(cpus)), cpus);
  }
}

TEST(Text, StaysText) {
  EXPECT_EQ(shell_line({"a=1,2", "it's $x", ""}), R"(a=1,2 'it'\''s $x' '')");
  EXPECT_EQ(without_controls("é\033[2J\xc2\x9b\r\n"), "é?[2J??\n");
}

TEST(Errors, AnUnknownNameGetsTheNearestFirst) {
  const Strings valid{"a", "b", "c", "cycles", "power/energy-pkg/", "d", "cycles"};
  const UsageError error = unknown_name("file:3", "counter", "CYCLE", valid);
  EXPECT_STREQ(error.what(), "file:3: there is no counter 'CYCLE'");
  EXPECT_EQ(error.fix(), "choose from: cycles, c, a, b, d, power/energy-pkg/");
  EXPECT_EQ(unknown_name("", "counter", "energy", valid, Suggest::kNearestFew).fix(),
            "the nearest are: power/energy-pkg/, a, b, c, cycles");
}

TEST(Settings, ABadValueNamesTheParameterAndWhatItTakes) {
  Settings settings({{.name = "workers", .value = "1"}, {.name = "shape", .value = "ints"}});
  EXPECT_EQ(settings.choice("shape", {"empty", "ints"}), 1U);
  settings.set("workers", "9");
  EXPECT_EQ(settings.count("workers", 1, 9), 9U);
  try {
    settings.count("workers", 1, 8);
    FAIL();
  } catch (const UsageError& error) {
    EXPECT_STREQ(error.what(), "parameter 'workers' cannot be '9'");
    EXPECT_EQ(error.fix(), "it takes a whole number from 1 to 8");
  }
  EXPECT_THROW(settings.set("worker", "1"), UsageError);
}

TEST(Files, AWriteReplacesTheWholeFileOrLeavesNoTrace) {
  const ScratchFolder scratch;
  const std::string& folder = scratch.path();
  make_folders(folder + "/folder");
  write_file_atomically(folder + "/file", "a longer first version");
  write_file_atomically(folder + "/file", std::string_view("a\0b", 3));
  EXPECT_EQ(read_file(folder + "/file", 3), std::string_view("a\0b", 3));
  EXPECT_THROW(read_file(folder + "/file", 2), UsageError);
  EXPECT_THROW(read_file(folder + "/folder", 100), UsageError);
  EXPECT_THROW(read_file("/dev/zero", kMiB), UsageError);
  EXPECT_THROW(write_file_atomically(folder + "/folder", "text"), UsageError);
  EXPECT_EQ(folder_entries(folder), (Strings{"file", "folder"}));
}

// A port of a workload has to reproduce these.
TEST(Random, IsSplitMix64) {
  EXPECT_EQ(mix(0x9e3779b97f4a7c15), 0xe220a8397b1dcdafU);
  EXPECT_EQ(Random(0, ~std::uint64_t{0}).next(), 0xe220a8397b1dcdafU);
}

TEST(Percentile, IsByNearestRank) {
  std::vector values{40, 10, 30, 20};
  EXPECT_EQ(percentile(values, 0), 10);
  EXPECT_EQ(percentile(values, 500), 20);
  EXPECT_EQ(percentile(values, 501), 30);
  EXPECT_EQ(percentile(values, 990), 40);
}

}  // namespace
}  // namespace tare
