// Simulates many days of a service that traces, and fails if its memory, descriptors, mappings or
// disk use grow once it has settled.
//
//   compact_soak [--days N]
//
// A day has a peak of new threads and clients, a quiet spell and an idle one. The service reloads a
// plug-in, dumps its trace, and forks children that end in every way. Another program beside it is
// in a crash loop. Each night a reader checks every event in the flight file.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <latch>
#include <thread>

#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/trace.h"

namespace tare::compact {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kSettlingDays = 10;
constexpr std::uint32_t kPeakThreads = 16;
constexpr std::uint32_t kClientsPerThread = 4000;
constexpr std::uint32_t kQuietClients = 20;
constexpr std::uint32_t kReloads = 50;
// Each day hits one new site, until there have been this many.
constexpr std::uint32_t kDailySites = 100;
// Less than a byte for each client that a month brings.
constexpr std::uint64_t kMemorySlackBytes = kMiB;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

// As a shell gives it: the exit code, or 128 and the signal.
int run_child(FunctionRef<void()> body) {
  std::fflush(nullptr);
  return wait_for_exit(fork_child(body)).shell_code();
}

struct Levels {
  explicit Levels(const fs::path& folder) {
    // Exact, unlike statm, which may lag by many pages for each CPU.
    const auto anonymous_kib = number_in_file("/proc/self/smaps_rollup", "Anonymous:");
    require(anonymous_kib.has_value(), "cannot read /proc/self/smaps_rollup");
    memory_bytes = *anonymous_kib * kKiB;
    mappings = count_own_mappings();
    descriptors = folder_entries("/proc/self/fd").size();
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      ++files;
      disk_bytes += file.file_size();
    }
  }

  std::string text() const {
    return fmt::format("{} of memory, {} mappings, {} descriptors, {} files of {}",
                       format_bytes(memory_bytes), mappings, descriptors, files,
                       format_bytes(disk_bytes));
  }

  // A dump's size varies with the pages that are spare, and the C library may add an arena.
  bool is_level_with(const Levels& settled) const {
    return memory_bytes <= settled.memory_bytes + kMemorySlackBytes &&
           mappings <= settled.mappings + 8 && descriptors <= settled.descriptors &&
           files <= settled.files && disk_bytes <= settled.disk_bytes + settled.disk_bytes / 50;
  }

  std::uint64_t memory_bytes = 0;
  std::uint64_t mappings = 0;
  std::uint64_t descriptors = 0;
  std::uint64_t files = 0;
  std::uint64_t disk_bytes = 0;
};

std::string name_of(std::uint64_t client) { return fmt::format("user-{}@example.com", client); }

class Service {
 public:
  explicit Service(const fs::path& folder) : folder_(folder), module_(options("service")) {}

  std::uint64_t clients() const { return clients_; }

  void live_a_day(std::uint32_t day) {
    serve_a_peak();
    for (std::uint32_t count = 0; count < kQuietClients; ++count) serve(clients_++);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (std::uint32_t count = 0; count < kReloads; ++count) reload_plugin();
    fork_children();
    crash_neighbour();
    require(module_.dump((folder_ / "dump").c_str()), "cannot dump");
    Site new_site{.line = day % kDailySites, .format = "a regular client, {}, at a new site"};
    module_.emit(new_site, regular_);
    events_ += 2 * (kPeakThreads * kClientsPerThread + kQuietClients + kReloads) + 1;
    // In a child, so that the reader's memory isn't counted.
    require(run_child([&] { check_trace(day); }) == 0, "the trace is wrong");
  }

 private:
  Options options(const char* name) const {
    return {.name = name,
            .budget_bytes = kMiB,
            .flight_file = folder_ / name,
            .dictionary_bytes = 256 * kKiB};
  }

  void serve(std::uint64_t number) {
    set_task(static_cast<TaskId>(number));
    const Client client = module_.client(name_of(number));
    TARE_TRACE(module_.on_cpu(), "{} connected as {}", client, number);
    TARE_TRACE(module_, "{} was served as {}", client, number);
  }

  void serve_a_peak() {
    std::latch all_started(kPeakThreads);
    std::latch all_done(kPeakThreads);
    run_threads(kPeakThreads, [&](std::uint32_t thread) {
      const std::uint64_t first = clients_ + thread * kClientsPerThread;
      all_started.arrive_and_wait();
      for (std::uint32_t count = 0; count < kClientsPerThread; ++count) serve(first + count);
      all_done.arrive_and_wait();
    });
    clients_ += kPeakThreads * kClientsPerThread;
  }

  void reload_plugin() {
    void* const library = dlopen(TARE_TEST_PLUGIN, RTLD_NOW);
    require(library != nullptr, "cannot load the plug-in");
    reinterpret_cast<void (*)(Module&, int)>(dlsym(library, "trace_from_plugin"))(module_, 0);
    dlclose(library);
  }

  void fork_children() {
    const auto ends_with = [&](int code, void (*end)()) {
      const auto body = [&] {
        serve(0);
        end();
      };
      require(run_child(body) == code, "a child ended in the wrong way");
    };
    ends_with(0, [] { exit(0); });
    ends_with(128 + SIGKILL, [] { raise(SIGKILL); });
    ends_with(0, [] { execl("/bin/sh", "sh", "-c", ":", nullptr); });
    ends_with(3, [] { _exit(3); });
    ends_with(0, [] { _exit(0); });
  }

  void crash_neighbour() const {
    const auto crash = [&] {
      Module neighbour(options("neighbour"));
      TARE_TRACE(neighbour, "about to crash");
      raise(SIGKILL);
    };
    for (int count = 0; count < 2; ++count) {
      require(run_child(crash) == 128 + SIGKILL, "the neighbour could not start");
    }
  }

  void check_trace(std::uint32_t day) const {
    const Reader reader(folder_ / "service");
    const Totals& totals = reader.totals();
    require(totals.damage.empty(), "it is damaged");
    require(totals.readable_events + totals.aged_out_events == events_, "events are missing");
    require(totals.occupied_bytes > kMiB / 2, "much of the budget is unused");
    bool has_new_site = false;
    reader.read(Order::kByTime, [&](const Record& record) {
      if (record.values.size() == 2) {
        require(record.client_name == name_of(record.values[1].bits), "a client has a wrong name");
      } else if (record.client != 0 && record.source->line == day % kDailySites) {
        has_new_site = record.client_name == "regular";
      }
    });
    require(has_new_site, "the event of a new site is missing");
  }

  const fs::path folder_;
  Module module_;
  const Client regular_ = module_.client("regular");
  std::uint64_t clients_ = 0;
  std::uint64_t events_ = 0;
};

void soak(const fs::path& folder, std::uint64_t days) {
  // Otherwise memory could jump by a huge page at any time.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  Service service(folder);
  std::uint32_t day = 1;
  for (; day <= kSettlingDays; ++day) service.live_a_day(day);
  const Levels settled(folder);
  fmt::print("day {}: {}\n", kSettlingDays, settled.text());
  for (; day <= days; ++day) {
    service.live_a_day(day);
    const Levels now(folder);
    require(now.is_level_with(settled), fmt::format("day {} has grown to {}", day, now.text()));
  }
  fmt::print("day {}: {}, after {} clients\n", days, Levels(folder).text(), service.clients());
}

}  // namespace
}  // namespace tare::compact

int main(int argc, char** argv) {
  constexpr std::uint64_t kMostDays = 100'000;
  std::uint64_t days = argc == 1 ? 30 : 0;
  if (argc == 3 && argv[1] == std::string_view("--days")) {
    days = tare::parse_count(argv[2]).value_or(0);
  }
  if (days <= tare::compact::kSettlingDays || days > kMostDays) {
    fmt::print(stderr, "usage: compact_soak [--days N], with N from 11 to {}\n", kMostDays);
    return 2;
  }
  try {
    tare::compact::soak(tare::ScratchFolder().path(), days);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "compact_soak: {}\n", error.what());
    return 1;
  }
}
