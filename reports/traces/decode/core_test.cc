// Traces from real core dumps, of children of the test.
#include <fcntl.h>
#include <rapidcheck.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "reports/formats/json_reader.h"
#include "reports/traces/decode/core_file.h"
#include "reports/traces/decode/inputs.h"
#include "reports/traces/decode/selection.h"
#include "reports/traces/decode/testing.h"
#include "runtime/base/errors.h"
#include "tracers/compact/trace.h"

namespace tare::decode {
namespace {

using compact::Module;

constexpr int kRounds = 3000;

compact::Options small_module(const std::string& name, const std::string& flight_file = {}) {
  return {.name = name,
          .budget_bytes = 128 * kKiB,
          .flight_file = flight_file,
          .dictionary_bytes = 4 * kKiB};
}

// Two modules take turns, and are inside a scope when `end` is called.
void take_turns(FunctionRef<void()> end, const std::string& flight_file = {}) {
  Module disk(small_module("disk", flight_file));
  Module net(small_module("net"));
  for (int round = 0; round < kRounds; ++round) {
    TARE_TRACE(disk, "disk {}", round);
    TARE_TRACE(net, "net {}", round);
  }
  TARE_SCOPE(disk, "fail");
  usleep(100);
  TARE_TRACE(disk, "last words");
  end();
}

char* map_pages(std::size_t bytes) {
  return static_cast<char*>(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

class Core : public Decode {
 protected:
  void SetUp() override {
    std::string pattern;
    std::getline(std::ifstream("/proc/sys/kernel/core_pattern") >> std::ws, pattern);
    if (!pattern.starts_with("core") || !crash([] {})) {
      GTEST_SKIP() << "this system writes no core in the working folder";
    }
  }

  // Runs `body` in a child, which then aborts. Returns whether that left the file `core`.
  bool crash(FunctionRef<void()> body) const {
    std::filesystem::remove(path("core"));
    wait_for_exit(fork_child([&] {
      rlimit limit{};
      getrlimit(RLIMIT_CORE, &limit);
      limit.rlim_cur = limit.rlim_max;
      setrlimit(RLIMIT_CORE, &limit);
      std::filesystem::current_path(path(""));
      body();
      std::abort();
    }));
    return shell("[ -f core ] || mv core?* core").exit_code == 0;
  }

  void expect_both_modules(const std::string& disk_origin) const {
    const Call call = shell("decode core --json");
    ASSERT_EQ(call.exit_code, 0) << call.err;
    const Json document = parse_json(call.out);
    ASSERT_EQ(document["traces"].size(), 2U);
    EXPECT_EQ(document["traces"][0]["origin"], disk_origin);
    EXPECT_EQ(document["traces"][1]["origin"], "core");
    std::map<std::string, int> counts;
    std::uint64_t last_ns = 0;
    for (const Json& event : document["events"]) {
      const std::string module = event["module"].text();
      if (const int round = counts[module]++; round < kRounds) {
        ASSERT_EQ(event["message"], module + " " + std::to_string(round));
      }
      ASSERT_LE(std::exchange(last_ns, event["utc_ns"].whole()), last_ns);
    }
    EXPECT_EQ(counts, (std::map<std::string, int>{{"disk", kRounds + 2}, {"net", kRounds}}));
    EXPECT_EQ(document["live_threads"][0]["open_scopes"][0]["name"], "fail");
    EXPECT_EQ(document["live_threads"][0]["last_event"]["message"], "last words");
    EXPECT_CONTAINS(shell("profile --folded core").out, "];fail ");
  }

  // The offsets of the modules' headers.
  std::vector<std::uint64_t> headers() const {
    std::vector<std::uint64_t> offsets;
    CoreFile(compact::TraceFile::open(path("core")))
        .find_pages(compact::kFileMagic,
                    [&](std::uint64_t, std::uint64_t offset) { offsets.push_back(offset); });
    return offsets;
  }

  // How many events are read from the core; nothing if it is refused.
  std::optional<std::uint64_t> count_events(bool& is_damaged) const {
    try {
      const Inputs inputs = open_traces({path("core")});
      is_damaged = inputs.is_damaged();
      std::uint64_t count = 0;
      Events(inputs.traces, compact::Order::kByTime, {}).for_each([&](const Event&) { ++count; });
      return count;
    } catch (const UsageError& error) {
      EXPECT_CONTAINS(error.what(), path("core"));
      return std::nullopt;
    }
  }
};

class Gcore : public Core {
 protected:
  void SetUp() override {
    if (find_program("gcore").empty()) GTEST_SKIP() << "gdb is not installed";
  }
};

TEST_F(Core, GivesEveryModuleMergedByTime) {
  ASSERT_TRUE(crash([] { take_turns([] { std::abort(); }); }));
  expect_both_modules("core");
  EXPECT_TRUE(shell("cat core | decode /dev/stdin").out == shell("decode core").out);
}

TEST_F(Gcore, GivesModulesInMemoryAndInFlightFiles) {
  const pid_t child = fork_child([&] {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    take_turns([] { raise(SIGSTOP); }, path("flight"));
  });
  waitpid(child, nullptr, WUNTRACED);
  const Call call = shell("DEBUGINFOD_URLS= gcore " + std::to_string(child) + " && mv core.* core");
  kill_child(child);
  if (call.exit_code != 0) GTEST_SKIP() << "gcore can't attach: " << call.err;
  expect_both_modules("crashed");
}

TEST_F(Core, FindsAFlightFileOrSaysWhereItWas) {
  ASSERT_TRUE(crash([&] { take_turns([] { std::abort(); }, path("flight")); }));
  expect_both_modules("crashed");
  EXPECT_CONTAINS(shell("decode core").err, "read from its flight file, " + path("flight\n"));

  // The next run sets the file aside.
  {
    const Module again(small_module("again", path("flight")));
  }
  expect_both_modules("crashed");
  EXPECT_CONTAINS(shell("decode core").err, path("flight.1"));

  // Another run, with the same process ID.
  std::string bytes = contents("flight.1");
  auto header = compact::get<compact::FileHeader>(reinterpret_cast<const std::byte*>(bytes.data()));
  ++header.first_anchor.utc_ns;
  header.checksum = compact::checksum(header);
  std::memcpy(bytes.data(), &header, sizeof header);
  write_file_atomically(path("flight"), bytes);
  expect_both_modules("crashed");
  EXPECT_CONTAINS(shell("rm flight.1; decode core").err, "now of another run");

  const Call gone = shell("rm flight*; decode core");
  EXPECT_EQ(gone.exit_code, 0);
  EXPECT_EQ(gone.lines().size(), std::size_t{kRounds});
  EXPECT_CONTAINS(gone.err, "a trace may be in " + path("flight"));

  ASSERT_TRUE(crash([&] {
    const Module only(small_module("only", path("flight")));
    std::abort();
  }));
  expect_refusal("rm flight; decode core", "holds no trace; a trace may be in " + path("flight"));
}

TEST_F(Core, HoldsADeletedFlightFileAndModulesThatLookAlike) {
  ASSERT_TRUE(crash([&] {
    take_turns(
        [] {
          unlink("flight");
          std::abort();
        },
        path("flight"));
  }));
  expect_both_modules("core");

  ASSERT_TRUE(crash([] {
    Module one(small_module("twin"));
    Module other(small_module("twin"));
    TARE_TRACE(one, "one");
    TARE_TRACE(other, "other");
    std::abort();
  }));
  EXPECT_EQ(shell("decode core | cut -d' ' -f6 | sort").out, "one\nother\n");
}

TEST_F(Core, TakesNoCopyForAModule) {
  wait_for_exit(fork_child([&] { take_turns([] { raise(SIGKILL); }, path("foreign")); }));
  const auto plant_copies = [&] {
    const auto plant = [](const std::string& bytes, std::size_t room) {
      std::memcpy(map_pages(room), bytes.data(), bytes.size());
    };
    {
      Module gone(small_module("gone", path("gone")));
      TARE_TRACE(gone, "gone");
      if (!gone.dump(path("dump").c_str())) return;
      plant(contents("gone").substr(0, compact::kPageBytes), compact::kPageBytes);
      plant(contents("gone").substr(0, compact::kPageBytes), kMiB);
    }
    plant(contents("gone"), kMiB);
    plant(contents("dump"), kMiB);
    plant(contents("foreign"), kMiB);
    if (mmap(nullptr, kMiB, PROT_READ, MAP_SHARED, open("foreign", O_RDONLY), 0) == MAP_FAILED)
      _exit(1);
  };
  ASSERT_TRUE(crash(plant_copies));
  EXPECT_GE(headers().size(), 5U);
  expect_refusal("decode core", "core: the core holds no trace");

  ASSERT_TRUE(crash([&] {
    plant_copies();
    Module live(small_module("live", path("live")));
    TARE_TRACE(live, "old");
    std::memcpy(map_pages(kMiB), contents("live").data(), contents("live").size());
    TARE_TRACE(live, "new");
    std::abort();
  }));
  EXPECT_EQ(shell("decode core | cut -d' ' -f5").out, "old\nnew\n");
}

TEST_F(Core, IsNotReadIntoMemory) {
  ASSERT_TRUE(crash([] {
    char* heap = map_pages(4 * kGiB);
    for (std::size_t at = 0; at < 4 * kGiB; at += 64 * kMiB) heap[at] = 1;
    take_turns([] { std::abort(); });
  }));
  EXPECT_GT(std::filesystem::file_size(path("core")), 4 * kGiB);
  EXPECT_EQ(shell("ulimit -v 500000; decode core").lines().size(), 2U * kRounds + 2);
}

TEST_F(Core, ThatIsCutOffGivesWhatIsIntact) {
  ASSERT_TRUE(crash([] { take_turns([] { std::abort(); }); }));
  const std::uint64_t first = headers().at(0);
  const auto cut = [&](std::uint64_t size) { std::filesystem::resize_file(path("core"), size); };
  cut(std::filesystem::file_size(path("core")) - 1);
  const Call nearly_whole = shell("decode core");
  EXPECT_EQ(nearly_whole.exit_code, 1);
  EXPECT_EQ(nearly_whole.lines().size(), 2U * kRounds + 2);
  EXPECT_CONTAINS(nearly_whole.err, "core is cut off at byte");

  // Each shorter core gives no more events than the one before, and some give a part of a module's.
  std::uint64_t last = 2 * kRounds + 2;
  bool saw_a_part = false;
  for (std::uint64_t size = first + 160 * kKiB; size > first + kKiB; size -= 3001) {
    cut(size);
    bool is_damaged = false;
    const std::uint64_t count = count_events(is_damaged).value();
    ASSERT_TRUE(is_damaged && count <= last) << size - first;
    saw_a_part = saw_a_part || (count > 0 && count < kRounds);
    last = count;
  }
  EXPECT_TRUE(saw_a_part);
  cut(first);
  expect_refusal("decode core", "what is left holds no trace");
  cut(100);
  expect_refusal("decode core", "cut off");
  expect_refusal("decode /bin/sh", "not a core dump");
}

TEST_F(Core, WithAnyDamageIsReadOrRefused) {
  ASSERT_TRUE(crash([] { take_turns([] { std::abort(); }); }));
  const compact::TraceFile original = compact::TraceFile::open(path("core"));
  const OwnedFd core(open(path("core").c_str(), O_WRONLY));
  // The ELF header, the table of segments, the notes, and each module's header and storage.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> regions{{0, 64}, {64, 4096}, {0, 32768}};
  for (const std::uint64_t header : headers()) {
    regions.insert(regions.end(), {{header, sizeof(compact::HeaderBlock)}, {header, 152 * kKiB}});
  }
  int read_whole = 0;
  int read_in_part = 0;
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::pair<std::uint64_t, char>> damage(*rc::gen::inRange(1, 40));
    for (auto& [offset, byte] : damage) {
      const auto [start, bytes] = *rc::gen::elementOf(regions);
      offset = start + *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, bytes));
      byte = *rc::gen::resize(100, rc::gen::arbitrary<char>());
    }
    for (auto& [offset, byte] : damage) {
      char before = 0;
      original.read(offset, &before, 1);
      RC_ASSERT(pwrite(core.get(), &byte, 1, static_cast<off_t>(offset)) == 1);
      byte = before;
    }
    bool is_damaged = false;
    const std::uint64_t count = count_events(is_damaged).value_or(0);
    for (; !damage.empty(); damage.pop_back()) {
      const auto [offset, byte] = damage.back();
      RC_ASSERT(pwrite(core.get(), &byte, 1, static_cast<off_t>(offset)) == 1);
    }
    RC_ASSERT(count <= 2 * kRounds + 2);
    read_whole += count == 2 * kRounds + 2;
    read_in_part += count > 0 && count < 2 * kRounds;
  }));
  EXPECT_GT(read_whole, 0);
  EXPECT_GT(read_in_part, 0);
}

}  // namespace
}  // namespace tare::decode
