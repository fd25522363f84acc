#include <algorithm>
#include <array>

#include "reports/traces/decode/testing.h"
#include "runtime/base/random.h"
#include "tracers/compact/trace.h"

namespace tare::decode {
namespace {

// Leaves a flight file, and a dump of it.
void record_both(const std::string& flight, const std::string& dump) {
  compact::Module module({.name = "damage",
                          .budget_bytes = 128 * kKiB,
                          .flight_file = flight,
                          .dictionary_bytes = 4 * kKiB});
  const compact::Client client = module.client("web");
  for (int number = 0; number < 4000; ++number)
    TARE_TRACE(module, "{} {} {}", number, client, "text");
  ASSERT_TRUE(module.dump(dump.c_str()));
}

TEST_F(Decode, ADamagedPageCostsOnlyItsOwnEvents) {
  record_both(path("flight"), path("trace"));
  decompress_dump("trace");
  Strings whole = shell("decode trace").lines();
  ASSERT_EQ(whole.size(), 4000U);
  std::string bytes = contents("trace");
  bytes[bytes.size() / compact::kPageBytes / 2 * compact::kPageBytes + 1000] ^= 1;
  write_file_atomically(path("trace"), bytes);
  const Call call = shell("decode trace");
  EXPECT_EQ(call.exit_code, 1);
  EXPECT_CONTAINS(call.err, "intact, 1 lost");
  const Strings left = call.lines();
  ASSERT_LT(left.size(), whole.size());
  EXPECT_LT(whole.size() - left.size(), compact::kPageBytes / 12);
  const auto gap = std::mismatch(left.begin(), left.end(), whole.begin()).second;
  whole.erase(gap, gap + static_cast<std::ptrdiff_t>(whole.size() - left.size()));
  EXPECT_TRUE(left == whole);
}

TEST_F(Decode, SeededDamageNeverCrashes) {
  record_both(path("flight"), path("dump"));
  decompress_dump("dump");
  constexpr std::array kFlags{"",
                              "--json",
                              "--group-by client --last 1s",
                              "--format ctf --out ctf",
                              "--format json --group-by task",
                              "--format perfetto",
                              "--format pftrace --last 1ms"};
  std::array<int, 3> exits{};
  std::array<int, kFlags.size()> read_though_damaged{};
  for (unsigned seed = 0; seed < 112; ++seed) {
    Random random(seed);
    std::string bytes = contents(seed / kFlags.size() % 2 == 0 ? "flight" : "dump");
    const std::string header = bytes.substr(0, sizeof(compact::FileHeader));
    for (std::uint32_t left = 1 + random.below(30); left > 0; --left) {
      // Half of it where the headers of files, pages and dictionary entries are.
      const std::uint32_t block = random.below(bytes.size() / compact::kPageBytes);
      const std::uint32_t offset = random.below(left % 2 == 0 ? compact::kPageBytes : 256);
      bytes[block * compact::kPageBytes + offset] = static_cast<char>(random.next());
    }
    if (random.below(4) == 0) bytes.resize(random.below(bytes.size()));
    write_file_atomically(path("trace"), bytes);
    const Call call =
        shell(std::string("rm -rf ctf; decode trace ") + kFlags[seed % kFlags.size()]);
    ASSERT_LE(call.exit_code, 2) << "seed " << seed << ": " << call.err;
    ASSERT_EQ(call.exit_code == 1, call.err.find("trace is damaged: ") != std::string::npos)
        << call.err;
    ASSERT_FALSE(call.exit_code == 2 && bytes.starts_with(header))
        << "seed " << seed << ": " << call.err;
    ++exits[call.exit_code];
    read_though_damaged[seed % kFlags.size()] +=
        call.exit_code == 1 && call.err.find("; 0 written") == std::string::npos;
  }
  for (std::size_t at = 0; at < kFlags.size(); ++at) {
    EXPECT_GE(read_though_damaged[at], 4) << kFlags[at];
  }
  EXPECT_GT(exits[2], 0);
}

}  // namespace
}  // namespace tare::decode
