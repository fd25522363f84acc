#include "tracers/compact/reader/reader.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/ordering.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

// A dump and a flight file of the same ten pages or so, for the tests to damage.
class Damage : public testing::Test {
 protected:
  void SetUp() override {
    {
      Module module({.budget_bytes = 64 * kKiB,
                     .flight_file = folder_ / "flight",
                     .dictionary_bytes = kPageBytes});
      // So that the dictionary takes two blocks in the dump, as it does in the flight file.
      module.client(std::string(kPageBytes - 100, 'c'));
      for (std::uint32_t number = 0; number < 1200; ++number) emit_numbered(module, 0, number);
      ASSERT_TRUE(module.dump((folder_ / "dump").c_str()));
    }
    compressed_ = read_file(folder_ / "dump", kMiB);
    dump_ = plain_dump(folder_ / "dump");
    flight_ = read_file(folder_ / "flight", kMiB);
    whole_ = messages(open(dump_));
    ASSERT_EQ(whole_.size(), 1200U);
  }

  Reader open(std::string_view bytes) const {
    std::ofstream(folder_ / "spoilt") << bytes;
    return Reader(folder_ / "spoilt");
  }

  std::string refusal(std::string_view bytes) const {
    try {
      open(bytes);
    } catch (const UsageError& error) {
      return std::string(error.what()).substr((folder_ / "spoilt").size());
    }
    return "none";
  }

  bool is_part_of_whole(const Lines& lines) const {
    auto at = whole_.begin();
    return std::all_of(lines.begin(), lines.end(), [&](const std::string& line) {
      at = std::find(at, whole_.end(), line);
      return at != whole_.end();
    });
  }

  const ScratchFolder folder_;
  std::string compressed_;
  std::string dump_;
  std::string flight_;
  Lines whole_;
};

TEST_F(Damage, ASpoiltPageLosesOnlyItself) {
  for (std::string bytes : {dump_, flight_}) {
    const std::uint32_t events =
        events_of(get<Page>(reinterpret_cast<std::byte*>(&bytes[4 * kPageBytes])).commit);
    std::fill_n(&bytes[4 * kPageBytes], kPageBytes, 0);
    const Reader reader = open(bytes);
    EXPECT_EQ(reader.totals().damage,
              Lines{"bytes 16384 to 20479 are damaged: the events of 1 page(s) are lost"});
    EXPECT_EQ(messages(reader).size(), whole_.size() - events);
    EXPECT_TRUE(is_part_of_whole(messages(reader)));
  }
}

TEST_F(Damage, ASpoiltSequenceNumberInAFlightFileLosesNothing) {
  flight_[4 * kPageBytes + offsetof(PageHeader, sequence)] ^= 0x40;
  const Reader reader = open(flight_);
  EXPECT_EQ(messages(reader), whole_);
  EXPECT_FALSE(reader.totals().damage.empty());
}

TEST_F(Damage, ADumpSurvivesTheLossOfEitherEnd) {
  const std::string zeros(3 * kPageBytes, '\0');
  const std::size_t rest = dump_.size() - zeros.size();
  for (const std::string& bytes : {zeros + dump_.substr(zeros.size()), dump_.substr(0, rest),
                                   dump_.substr(0, rest + kPageBytes)}) {
    const Reader reader = open(bytes);
    EXPECT_EQ(messages(reader), whole_);
    EXPECT_EQ(reader.totals().damage.size(), 1U);
    EXPECT_EQ(reader.totals().damaged_pages, 0U);
  }
}

TEST_F(Damage, ACutOffFileGivesItsWholePages) {
  for (const std::string& bytes : {dump_, flight_}) {
    const Reader reader = open(bytes.substr(0, 6 * kPageBytes + 100));
    EXPECT_EQ(reader.totals().intact_pages, 3U);
    EXPECT_GE(reader.totals().damaged_pages, 6U);
    EXPECT_NE(reader.totals().damage.back().find("cut off"), std::string::npos);
    EXPECT_GT(messages(reader).size(), 300U);
    EXPECT_TRUE(is_part_of_whole(messages(reader)));
  }
}

TEST_F(Damage, OtherFilesAreRefusedWithTheCause) {
  EXPECT_EQ(refusal(""), ": empty");
  EXPECT_EQ(refusal("{}"), ": not a compact trace");
  EXPECT_EQ(refusal(dump_.substr(0, 100)),
            ": the header is damaged or cut off, and there is no second copy");
  flight_[offsetof(FileHeader, version)] = 9;
  EXPECT_EQ(refusal(flight_), ": trace format version 9, but this build reads up to version 3");
  EXPECT_THROW(Reader(folder_ / "absent"), UsageError);
  EXPECT_THROW(Reader(folder_ / "."), UsageError);
}

// A dump never gives a wrong event, nor loses one in silence. A flight file has no checksums on its
// pages, and must only be safe to read.
TEST_F(Damage, RandomDamageIsNeverBelieved) {
  Random random(3);
  const std::array wholes{flight_, dump_, compressed_};
  std::array<int, wholes.size()> read_with_loss{};
  for (std::size_t trial = 0; trial < 300; ++trial) {
    const std::size_t kind = trial % wholes.size();
    std::string bytes = wholes[kind];
    for (std::uint32_t hits = 1 + random.below(kind == 2 ? 2 : 6); hits > 0; --hits) {
      const std::size_t within = random.below(random.below(2) == 0 ? 256 : kPageBytes);
      bytes[random.below(bytes.size() / kPageBytes) * kPageBytes + within] =
          static_cast<char>(random.next());
    }
    if (random.below(4) == 0) bytes.resize(random.below(bytes.size()));
    const bool keeps_header =
        bytes.starts_with(wholes[kind].substr(0, kind == 2 ? kPageBytes : sizeof(FileHeader)));
    if (const std::string cause = refusal(bytes); cause != "none") {
      ASSERT_FALSE(keeps_header) << trial << cause;
      continue;
    }
    const Reader reader = open(bytes);
    const Lines lines = messages(reader);
    ASSERT_EQ(lines.size(), reader.totals().readable_events) << trial;
    read_with_loss[kind] += !lines.empty() && lines.size() < whole_.size();
    if (kind == 0) continue;
    ASSERT_TRUE(is_part_of_whole(lines)) << trial;
    ASSERT_TRUE(lines == whole_ || !reader.totals().damage.empty()) << trial;
  }
  for (const int count : read_with_loss) EXPECT_GE(count, 10);
}

TEST_F(Damage, ACompressedDumpIsSmallerAndSurvivesTheLossOfEitherEnd) {
  EXPECT_LT(compressed_.size(), dump_.size() / 2);
  EXPECT_EQ(messages(open(compressed_)), whole_);
  for (const std::string& bytes : {std::string(300, '\0') + compressed_.substr(300),
                                   compressed_.substr(0, compressed_.size() - 300)}) {
    const Reader reader = open(bytes);
    EXPECT_EQ(messages(reader), whole_);
    EXPECT_NE(reader.totals().damage.at(0).find("cannot be decompressed"), std::string::npos);
  }
}

TEST_F(Damage, APipeReadsAsAFileDoes) {
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  const std::jthread feeder([&] { std::ofstream(folder_ / "pipe") << dump_; });
  EXPECT_EQ(messages(Reader(folder_ / "pipe")), whole_);
}

TEST(Reader, OpensTheFixturesOfVersion1) {
  for (const std::string name : {"v1-packed.dump", "v1-tlv.flight"}) {
    const Reader reader(TARE_SOURCE_DIR "/tracers/compact/fixtures/" + name);
    EXPECT_EQ(reader.totals().damage, Lines{});
    EXPECT_EQ(reader.info().module, "sample");
    EXPECT_EQ(reader.info().origin, name.ends_with("dump") ? Origin::kDump : Origin::kCrashed);
    EXPECT_EQ(messages(reader),
              (Lines{"-1 -2 -3 -4 1 2 3 feedface1234", "0.5 0.25 true c 0x1000 alice",
                     "text (null) 0102ff", "first=1 second=2"}));
    std::vector<Record> records;
    reader.read(Order::kByTime, [&](const Record& record) { records.push_back(record); });
    EXPECT_EQ(records[0].utc_ns / kNsPerSecond / 60, 29969689U);
    EXPECT_GT(records[2].utc_ns - records[1].utc_ns, 10'000'000U);
    EXPECT_EQ(records[1].context_id, 7U);
    EXPECT_EQ(records[2].context_id, 5'000'000U);
    EXPECT_EQ(records[3].context, Context::kCpu);
    EXPECT_EQ(records[3].source->name, "ints");
    EXPECT_EQ(records[3].source->fields[1].name, "second");
  }
}

// Between its second event and its third, the machine was suspended for an hour.
TEST(Reader, OpensTheFixturesOfVersion2) {
  for (const std::string name : {"v2-packed.dump", "v2-tlv.flight"}) {
    const Reader reader(TARE_SOURCE_DIR "/tracers/compact/fixtures/" + name);
    EXPECT_EQ(reader.totals().damage, Lines{});
    EXPECT_EQ(reader.info().version, 2U);
    EXPECT_EQ(reader.info().origin, name.ends_with("dump") ? Origin::kDump : Origin::kCrashed);
    EXPECT_EQ(messages(reader), (Lines{"alice 1", "bob text alice 2", "bob 3"}));
    std::vector<Record> records;
    reader.read(Order::kByTime, [&](const Record& record) { records.push_back(record); });
    ASSERT_EQ(records.size(), 3U);
    EXPECT_EQ(records[0].client, 1);
    EXPECT_EQ(records[1].client, kUnnumberedClient);
    EXPECT_EQ((records[1].utc_ns - records[0].utc_ns) / kNsPerSecond, 0U);
    EXPECT_EQ((records[2].utc_ns - records[1].utc_ns) / kNsPerSecond, 3600U);
  }
}

// A thread entered a scope and blocked. Another then overfilled the budget with numbers, which were
// recoded, and wrote one event of each new kind.
TEST(Reader, OpensTheFixturesOfVersion3) {
  for (const std::string name : {"v3-recoded.dump", "v3-recoded.flight"}) {
    const Reader reader(TARE_SOURCE_DIR "/tracers/compact/fixtures/" + name);
    EXPECT_EQ(reader.totals().damage, Lines{});
    EXPECT_EQ(reader.info().version, 3U);
    EXPECT_EQ(reader.info().origin, name.ends_with("dump") ? Origin::kDump : Origin::kCrashed);
    EXPECT_EQ(reader.totals().pinned_events, 2U);
    EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 40'007U);
    const Lines lines = messages(reader);
    ASSERT_GT(lines.size(), 5000U);
    EXPECT_EQ(Lines(lines.begin(), lines.begin() + 2), (Lines{"flush", "waiting for block 7"}));
    for (std::size_t at = 2; at + 5 < lines.size(); ++at) {
      ASSERT_EQ(lines[at], std::to_string(40'005 - lines.size() + at));
    }
    EXPECT_EQ(Lines(lines.end() - 5, lines.end()),
              (Lines{"0x00ff  1.50 15ms generic:2 (No such file or directory)",
                     std::string(1000, 'x'), "item 1", "item 2", "item 3"}));
    std::vector<Record> records;
    reader.read(Order::kByTime, [&](const Record& record) { records.push_back(record); });
    EXPECT_EQ(records.end()[-5].source->level, Level::kWarning);
    EXPECT_TRUE(records.back().shares_time);
    const std::vector<ThreadInfo> threads = reader.threads();
    EXPECT_EQ(threads.at(0).name, "flusher");
    EXPECT_EQ(threads[0].open_scopes.at(0).name, "flush");
  }
}

TEST(Reader, GroupsByTaskCpuAndClient) {
  Module module({});
  const Client bob = module.client("bob");
  const Client eve = module.client("eve");
  EXPECT_EQ(module.client("bob"), bob);
  run_threads(1, [&](std::uint32_t) {
    set_task(9);
    TARE_TRACE(module, "a {}", eve);
    TARE_TRACE(module.on_cpu(), "b {}", bob);
    set_task(4);
    TARE_TRACE(module, "c");
    TARE_TRACE(module, "d {}", eve);
  });
  const Reader reader(module);
  EXPECT_EQ(messages(reader, Order::kByTime), (Lines{"a eve", "b bob", "c", "d eve"}));
  EXPECT_EQ(messages(reader, Order::kByTask), (Lines{"c", "d eve", "a eve", "b bob"}));
  EXPECT_EQ(messages(reader, Order::kByCpu), (Lines{"b bob", "a eve", "c", "d eve"}));
  EXPECT_EQ(messages(reader, Order::kByClient), (Lines{"b bob", "a eve", "d eve", "c"}));
}

TEST(Reader, GroupingThroughAFileGivesWhatGroupingInMemoryDoes) {
  Module module({});
  for (std::uint32_t number = 0; number < 20'000; ++number) emit_numbered(module, 0, number);
  TraceFile file = TraceFile::temporary("test");
  ASSERT_TRUE(module.dump(file.fd()));
  const TraceIndex index = index_trace(file);
  const auto grouped = [&](std::size_t memory_bytes) {
    Lines payloads;
    const auto key_of = [](const RawEvent& event) {
      return get<std::uint64_t>(event.payload + 8) % 50;
    };
    group_by_key(file, index, key_of, memory_bytes, [&](const RawEvent& event) {
      payloads.emplace_back(reinterpret_cast<const char*>(event.payload), event.payload_bytes);
    });
    return payloads;
  };
  EXPECT_EQ(grouped(64 * kKiB).size(), 20'000U);
  EXPECT_EQ(grouped(64 * kKiB), grouped(16 * kMiB));
}

TEST(Reader, EscapesWhatATerminalWouldObey) {
  std::string text;
  append_escaped(text,
                 "\x1b[2J\\ caf\xc3\xa9 \xf0\x9f\x99\x82 \xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82");
  EXPECT_EQ(
      text,
      "\\x1b[2J\\\\ caf\xc3\xa9 \xf0\x9f\x99\x82 \\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
}

}  // namespace
}  // namespace tare::compact
