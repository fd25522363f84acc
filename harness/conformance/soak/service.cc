#include "harness/conformance/soak/service.h"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/stw/stw_collector.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::soak {
namespace {

constexpr std::uint32_t kServers = 3;
constexpr std::uint32_t kShifts = 3;
constexpr std::uint32_t kSessionsPerServer = 32;
constexpr std::uint32_t kRequestsPerThread = 100;
constexpr std::uint32_t kRequestLayouts = 500;
constexpr std::uint32_t kCyclesPerDay = 200;
constexpr std::uint64_t kPeakBytes = 48 * kMiB;
constexpr std::uint64_t kDaysToSettle = 3;

struct Level {
  const char* name;
  std::uint64_t (*read)();
  std::uint64_t slack;
  bool holds_under_sanitizers;
};

std::uint64_t entries_in(const char* folder) { return folder_entries(folder).size(); }
std::uint64_t resident_kib() { return number_in_file("/proc/self/status", "VmRSS:").value(); }
std::uint64_t allocated_kib() {
  const struct mallinfo2 allocated = mallinfo2();
  return (allocated.uordblks + allocated.hblkhd) / kKiB;
}

// The slack is because the heap may keep a few huge pages, glibc keeps a few stacks, and a thread
// that has been joined is listed for a moment longer.
constexpr std::array kLevels{
    Level{"KiB resident", resident_kib, 8 * kKiB, false},
    Level{"KiB from malloc", allocated_kib, 128, false},
    Level{"mappings", count_own_mappings, 12, false},
    Level{"threads", [] { return entries_in("/proc/self/task"); }, kServers, true},
    Level{"descriptors", [] { return entries_in("/proc/self/fd"); }, 0, true}};

// Outlives many days, among objects that don't.
struct Session {
  Ptr<std::uint64_t> secret;
  Ptr<Weak<char>> last_request;
  std::uint64_t number;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Session, secret), offsetof(Session, last_request)});
  }
};

struct RequestLayout {
  Layout layout;
  gc::BinNumber bin;
};

template <Collector C>
class ServiceRun {
 public:
  ServiceRun(const Service& service, const CollectorConfig& config, Tally& tally)
      : service_(service), tally_(tally), collector_(world_, config) {
    for (std::uint32_t index = 0; index < kRequestLayouts; ++index) {
      layouts_[index].layout = {.fixed_bytes = 128, .fixed_pointers = index + 1};
    }
  }

  std::string run() {
    ThreadHeap heap(world_, collector_);
    sessions_.emplace(heap, make_array<Ptr<Session>>(heap, kServers * kSessionsPerServer));
    std::array<std::uint64_t, kLevels.size()> settled{};
    std::string summary;
    for (std::uint64_t day = 0; day < service_.days; ++day) {
      live_a_day(heap, day);
      summary.clear();
      for (std::size_t index = 0; index < kLevels.size(); ++index) {
        const Level& level = kLevels[index];
        if (service_.sanitized && !level.holds_under_sanitizers) continue;
        const std::uint64_t now = level.read();
        if (day < kDaysToSettle) settled[index] = std::max(settled[index], now);
        const std::string change = fmt::format("{} to {} {}", settled[index], now, level.name);
        if (now > settled[index] + level.slack) {
          fail(fmt::format("by day {}, the process grew from {}", day + 1, change).c_str());
        }
        summary += (summary.empty() ? "" : ", ") + change;
      }
    }
    return summary;
  }

 private:
  void live_a_day(Heap<C>& heap, std::uint64_t day) {
    {
      const Root cache(heap, make_array<Ptr<Array<char>>>(heap, kPeakBytes / (16 * kKiB)));
      for (std::uint32_t shift = 0; shift < kShifts; ++shift) {
        work_a_shift(heap, cache, day * kShifts + shift);
      }
    }
    {
      // The night ends when the collector has released the day's peak memory of its own accord.
      const BlockingRegion idle(heap.thread());
      while (collector_.usage().committed_bytes > kPeakBytes / 2) usleep(2000);
    }
    for (std::uint32_t cycle = 0; cycle < kCyclesPerDay; ++cycle) heap.collect();
    tally_.cycles += kCyclesPerDay;
    run_finalizers(heap);
    heap.release_memory();
    check_sessions(heap);
  }

  // Fills a share of the cache and forks, while new threads serve requests.
  void work_a_shift(Heap<C>& heap, const Root<Array<Ptr<Array<char>>>>& cache,
                    std::uint64_t shift) {
    std::array<std::jthread, kServers> servers;
    for (std::uint32_t server = 0; server < kServers; ++server) {
      servers[server] = std::jthread([=, this] {
        serve(server, Random(service_.seed, shift * kServers + server));
        if (server == 0 && shift % kShifts == 0) {
          await_child(start_child([this] {
            ThreadHeap own(world_, collector_);
            work_as_child(own);
          }));
        }
      });
    }
    for (std::size_t index = shift % kShifts; index < cache->size; index += kShifts) {
      Array<char>* entry = make_array<char>(heap, 16 * kKiB - 2 * kWordBytes);
      heap.store(cache.get(), (*cache)[index], entry);
    }
    const pid_t child = start_child([&] {
      if (shift % kShifts == 1) work_as_child(heap);
    });
    const BlockingRegion waiting(heap.thread());
    await_child(child);
    servers = {};
  }

  // Each server has sessions of its own.
  void serve(std::uint32_t server, Random random) {
    ThreadHeap heap(world_, collector_);
    const Root sessions(heap, sessions_->get(heap));
    for (std::uint32_t count = 0; count < kRequestsPerThread; ++count) {
      RequestLayout& made = layouts_[next_layout_++ % kRequestLayouts];
      const Root request(heap, static_cast<char*>(heap.mutator().allocate_in_bins(
                                   made.layout, &made.bin, made.layout.fixed_bytes)));
      const Global<char> in_progress(heap, request.get());
      add_finalizer(heap, request.get(),
                    [this](auto& /*heap*/, const auto& /*dead*/) { ++tally_.finalized; });
      const Root session(heap, make<Session>(heap));
      Weak<char>* weak = make_weak(heap, request.get());
      heap.store(session.get(), session->last_request, weak);
      auto* secret = make<std::uint64_t>(heap);
      session->number = random.next();
      *secret = mix(session->number);
      heap.store(session.get(), session->secret, secret);
      if (random.below(16) == 0) {
        const std::uint32_t place = server * kSessionsPerServer + random.below(kSessionsPerServer);
        heap.store(sessions.get(), (*sessions)[place], session.get());
      }
      tally_.objects += 4;
      ++tally_.steps;
    }
  }

  void check_sessions(Heap<C>& heap) {
    auto& sessions = *sessions_->get(heap);
    for (std::size_t index = 0; index < sessions.size; ++index) {
      const Session* session = heap.load(sessions[index]);
      if (session != nullptr && *heap.load(session->secret) != mix(session->number)) {
        fail("a session was damaged");
      }
    }
  }

  void work_as_child(Heap<C>& heap) {
    for (int count = 0; count < 10'000; ++count) make<std::uint64_t>(heap);
    heap.release_memory();
    check_sessions(heap);
  }

  pid_t start_child(FunctionRef<void()> body) const {
    return fork_child([&]() noexcept {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (!service_.sanitized) body();
    });
  }

  static void await_child(pid_t child) {
    if (wait_for_exit(child).code != 0) fail("a forked child failed");
  }

  const Service& service_;
  Tally& tally_;
  std::array<RequestLayout, kRequestLayouts> layouts_;
  std::atomic<std::uint32_t> next_layout_{0};
  World world_;
  C collector_;
  std::optional<Global<Array<Ptr<Session>>>> sessions_;
};

}  // namespace

std::string Service::run(Tally& tally) const {
  // Otherwise malloc would add an arena whenever two threads first contend.
  mallopt(M_ARENA_MAX, 1);
  CollectorConfig config{
      .cpus = 2, .settings = Settings(ConcurrentCollector::parameters()), .idle_ns = 20'000'000};
  if (kind == Scenario::Kind::kInsertion) config.settings.set("barrier", "insertion");
  if (kind == Scenario::Kind::kStw) {
    return std::make_unique<ServiceRun<StwCollector>>(*this, config, tally)->run();
  }
  return std::make_unique<ServiceRun<ConcurrentCollector>>(*this, config, tally)->run();
}

}  // namespace tare::soak
