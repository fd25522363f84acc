#include "workloads/packets/packets.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>

#include "reports/formats/json_reader.h"
#include "runtime/base/files.h"
#include "workloads/packets/testing.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using packets::CaptureFile;
using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::RecordedTrial;
using testing::SettingValues;

const testing::SmallWorkload<PacketsWorkload> kPackets;

std::string words(std::initializer_list<std::uint32_t> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(std::uint32_t)};
}

std::string pcap_header(std::uint32_t link) {
  return words({0xa1b2c3d4, 0x00040002, 0, 0, 262144, link});
}

// UDP in raw IPv4, from 10.0.0.1:258 to 10.0.0.2:772.
std::string pcap_record(std::uint32_t captured, std::uint32_t wire) {
  std::string frame("\x45\0\0\0\0\0\0\0\x40\x11\0\0\x0a\0\0\x01\x0a\0\0\x02\x01\x02\x03\x04", 24);
  frame.resize(captured);
  return words({0, 0, captured, wire}) + frame;
}

constexpr std::uint32_t kRawLink = 101;

TEST(Packets, ChecksDependOnTheTrafficAlone) {
  const RecordedTrial plain = kPackets.run();
  EXPECT_EQ(plain.checks.at("packets"), 2000U);
  EXPECT_EQ(plain.checks.at("tcp") + plain.checks.at("udp"), 2000U);
  EXPECT_GT(plain.checks.at("flows"), 2 * 64U);
  EXPECT_EQ(plain.operations, 6000U);
  EXPECT_EQ(plain.events, 6000U);
  for (const SettingValues& values :
       std::vector<SettingValues>{{{"workers", "3"}, {"batch", "1"}},
                                  {{"batch", "1024"}, {"passes", "1"}, {"context", "task"}},
                                  {{"transport", "udp"}, {"workers", "2"}, {"batch", "500"}},
                                  {{"period", "1"}, {"workers", "2"}, {"passes", "2"}}}) {
    EXPECT_EQ(kPackets.run(values).checks, plain.checks);
  }
  EXPECT_NE(kPackets.run_with_seed(2).checks.at("checksum"), plain.checks.at("checksum"));
}

TEST(Packets, LineRateCountsFramingAndTheLeastFrame) {
  const auto line_rate = [](const RecordedTrial& trial) {
    return *trial.metrics.at("packets_per_second").value /
           *trial.metrics.at("line_rate_ratio").value;
  };
  EXPECT_NEAR(line_rate(kPackets.run({{"size", "64"}})), 148'809'524, 1);
  EXPECT_NEAR(line_rate(kPackets.run({{"size", "1518"}})), 8'127'438, 1);
  const CaptureFile file(pcap_header(kRawLink) + pcap_record(28, 28) + pcap_record(28, 1500));
  EXPECT_NEAR(line_rate(kPackets.run({}, file.path)), 12.5e9 * 2 / (84 + 1538), 1);
}

struct PacketCounter : NullTracer {
  using NullTracer::NullTracer;
  static inline std::atomic<int> in_task, on_cpu;
  static inline std::string scopes;  // Of one worker.

  struct Writer {
    void switch_task(TaskId /*task*/) noexcept {}
    void emit(const events::Packet& event) noexcept { in_task += is_the_record(event); }
    void emit(const events::ScopeEntry& event) noexcept { (scopes += event.name) += '('; }
    void emit(const events::ScopeReturn& /*event*/) noexcept { scopes += ')'; }
    void emit_on_cpu(const events::Packet& event) noexcept { on_cpu += is_the_record(event); }
  };
  Writer attach_thread() { return {}; }

  static bool is_the_record(const events::Packet& event) {
    return event.source == 0x0a000001 && event.source_port == 258 &&
           event.destination == 0x0a000002 && event.destination_port == 772 &&
           event.protocol == 17 && event.length == 900;
  }
};

TEST(Packets, TracesEachPacketInTheChosenContextAndEachPhaseOnce) {
  const CaptureFile file(pcap_header(kRawLink) + pcap_record(28, 900));
  for (const SettingValues& values :
       std::vector<SettingValues>{{{"passes", "9"}}, {{"passes", "99"}, {"context", "task"}}}) {
    PacketCounter::scopes.clear();
    kPackets.run<MovingCollector, PacketCounter>(values, file.path);
    EXPECT_EQ(PacketCounter::scopes, "set-up()warm-up()timed()verify()");
  }
  EXPECT_EQ(PacketCounter::on_cpu, 10);
  EXPECT_EQ(PacketCounter::in_task, 100);
}

struct StoreLosingCollector : MovingCollector {
  using MovingCollector::MovingCollector;
  struct Mutator : MovingCollector::Mutator {
    using MovingCollector::Mutator::Mutator;
    void store(void* holder, void** slot, void* value) noexcept {
      if (value != nullptr && ++stores == 500) return;
      MovingCollector::Mutator::store(holder, slot, value);
    }
    int stores = 0;
  };
};

TEST(Packets, NoticesOneLostStore) {
  EXPECT_THROW(kPackets.run<StoreLosingCollector>(), CheckFailure);
}

TEST(Packets, FitsTheHeapItAsksForAndNotHalfOfIt) {
  kPackets.expect_heap_needs(125, 50, {{"workers", "2"}});
}

TEST(Packets, ReplaysEmptyAndHugeFramesOnMoreWorkersThanFlows) {
  const CaptureFile file(pcap_header(kRawLink) + pcap_record(0, 40) +
                         pcap_record(200'000, 200'000));
  const RecordedTrial trial = kPackets.run({{"transport", "udp"}, {"workers", "4"}}, file.path);
  EXPECT_EQ(trial.checks.at("wire_bytes"), 200'040U);
  EXPECT_EQ(trial.checks.at("udp"), 1U);
  EXPECT_EQ(trial.checks.at("flows"), 1U);
}

TEST(Packets, ParsesEachFrameByItsOwnInterfacesLinkType) {
  const packets::PcapngWriter writer;
  const std::string udp = pcap_record(28, 28).substr(16);
  const CaptureFile file(writer.section() + writer.interface(kRawLink, 0) +
                         writer.interface(9, 99) + writer.packet(0, udp, 100) +
                         writer.packet(1, "\xff\x03\x21" + udp, 103) + writer.packet(1, udp, 28));
  for (const char* transport : {"memory", "udp"}) {
    const RecordedTrial trial = kPackets.run({{"transport", transport}, {"batch", "2"}}, file.path);
    EXPECT_EQ(trial.checks.at("udp"), 2U);
    EXPECT_EQ(trial.checks.at("flows"), 1U);
    EXPECT_EQ(trial.metrics.at("packets_per_second").note, "");
  }
}

TEST(Packets, SaysSoIfNoPacketIsIp) {
  const CaptureFile file(pcap_header(/*link=*/147) + pcap_record(28, 28));
  ::testing::internal::CaptureStderr();
  const RecordedTrial trial = kPackets.run({}, file.path);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr("notice: " + file.path + ": no packet is IP on a link type"));
  EXPECT_THAT(trial.metrics.at("packets_per_second").note, HasSubstr("no packet is IP"));
}

TEST(Packets, RefusesBadCapturesWithTheCause) {
  const std::string good = pcap_header(kRawLink) + pcap_record(28, 28) + pcap_record(28, 28);
  const packets::PcapngWriter writer;
  const std::string start = writer.section() + writer.interface(1, 0);
  const std::string block = writer.packet(0, "abcd", 4);
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {good.substr(0, 10), "cut off in its header"},
           {good.substr(0, 24), "no packets"},
           {good.substr(0, 30), "packet 1: the file is cut off"},
           {good.substr(0, good.size() - 1), "packet 2: the file is cut off"},
           {good + words({0, 0, 1 << 30, 1 << 30}), "packet 3: cannot read it"},
           {"time,source,destination\n1,2,3\n", "not a pcap or pcapng capture"},
           {"\x28\xb5\x2f\xfd and so on", "zstd -dc"},
           {packets::gzipped(good).substr(0, 30), "gzip data is cut short"},
           {"\x1f\x8b and so on", "gzip data is damaged"},
           {start, "no packets"},
           {start + block + block.substr(0, 20), "packet 2: the file is cut off"},
           {start + block + writer.packet(1, "", 0), "no block describes its interface"}}) {
    const CaptureFile file(contents);
    EXPECT_THAT(kPackets.refusal({}, file.path), AllOf(HasSubstr(file.path), HasSubstr(cause)));
  }
  const CaptureFile file(good);
  EXPECT_THAT(kPackets.refusal({}, file.path + ".absent"), HasSubstr("No such file"));
  EXPECT_THAT(kPackets.refusal({}, ::testing::TempDir()), HasSubstr("Is a directory"));
  EXPECT_THAT(kPackets.refusal({{"size", "64"}}, file.path), HasSubstr("their own sizes"));
  EXPECT_THAT(kPackets.refusal({{"size", "63"}}), HasSubstr("from 64 to 9216"));
  ASSERT_EQ(truncate(file.path.c_str(), packets::kMaxTrafficBytes + 1), 0);
  EXPECT_THAT(kPackets.refusal({}, file.path),
              AllOf(HasSubstr("limit of 1 GiB"), HasSubstr("tcpdump")));
}

TEST(Packets, RealHardCapturesGiveTheirKnownCounts) {
  const std::string folder = TARE_TEST_DATA "/../cases/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << folder << " is absent";
  for (const auto& [name, wire_bytes] : {std::pair("pppoe.pcap", 588U),
                                         {"mpls.pcap", 564U},
                                         {"two_snaplens.pcapng", 540U},
                                         {"ethernet_and_cooked.pcapng", 546U},
                                         {"plain.pcap.gz", 540U}}) {
    const RecordedTrial trial = kPackets.run({}, folder + name);
    EXPECT_EQ(trial.checks.at("wire_bytes"), wire_bytes) << name;
    EXPECT_EQ(trial.checks.at("tcp"), 4U) << name;
    EXPECT_EQ(trial.checks.at("udp"), 2U) << name;
  }
}

// Replays each capture that the folder's expected.json names.
void expect_known_counts(const std::string& folder) {
  const auto captures = parse_json(read_file(folder + "expected.json", kMiB));
  ASSERT_FALSE(captures.empty());
  for (const auto& [name, known] : captures.members()) {
    SCOPED_TRACE(name);
    const RecordedTrial trial = kPackets.run({}, folder + name);
    if (!known["libpcap_error"].is_null()) {
      EXPECT_EQ(trial.checks.at("packets"), known.at("packet_blocks_in_file").whole());
      continue;
    }
    for (const char* check : {"packets", "wire_bytes", "captured_bytes", "tcp", "udp"}) {
      EXPECT_EQ(trial.checks.at(check), known.at(check).whole()) << check;
    }
    EXPECT_EQ(kPackets.run({{"transport", "udp"}, {"workers", "2"}}, folder + name).checks,
              trial.checks);
  }
}

TEST(Packets, SampleCapturesGiveTheirKnownCounts) {
  expect_known_counts(TARE_SOURCE_DIR "/workloads/packets/fixtures/");
}

TEST(Packets, RealCapturesGiveTheirKnownCounts) {
  const std::string folder = TARE_TEST_DATA "/captures/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << folder << " is absent";
  expect_known_counts(folder);
}

}  // namespace
}  // namespace tare
