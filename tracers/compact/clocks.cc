#include "tracers/compact/clocks.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/base/futex.h"

namespace tare::compact {
namespace {

constexpr std::uint64_t kRefreshing = ~std::uint64_t{0};
constexpr std::uint64_t kLongestAnchorTicks = 1ULL << 31;

std::uint32_t ticker_users = 0;
bool ticker_running = false;
pthread_t ticker_thread;
std::atomic<std::uint32_t> ticker_stop;

void* run_ticker(void* /*unused*/) {
  while (ticker_stop.load() == 0) {
    store_relaxed(coarse_clock.ticks, read_ticks());
    futex_wait(ticker_stop, 0, monotonic_ns() + kCoarsePeriodNs);
  }
  return nullptr;
}

// Its callers have signals blocked, and the thread inherits that.
int start_ticker() {
  store_relaxed(coarse_clock.ticks, read_ticks());
  ticker_stop = 0;
  const int error = pthread_create(&ticker_thread, nullptr, run_ticker, nullptr);
  ticker_running = error == 0;
  if (ticker_running) pthread_setname_np(ticker_thread, "tare-ticker");
  return error;
}

// The tightest of a few tries, as any one may be interrupted.
Anchor read_anchor() {
  Anchor best{};
  std::uint64_t best_spread = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 5; ++attempt) {
    const std::uint64_t before = ordered_ticks();
    const std::uint64_t monotonic = monotonic_ns();
    const std::uint64_t utc = utc_ns();
    const std::uint64_t spread = ordered_ticks() - before;
    if (spread >= best_spread) continue;
    best_spread = spread;
    best = {before + spread * 3 / 4, monotonic, utc, 0};
  }
  best.checksum = checksum(best);
  return best;
}

}  // namespace

constinit CoarseClock coarse_clock;

int retain_ticker() noexcept {
  const int error = ticker_running ? 0 : start_ticker();
  if (error == 0) ++ticker_users;
  return error;
}

void release_ticker() noexcept {
  if (--ticker_users > 0 || !ticker_running) return;
  ticker_stop = 1;
  futex_wake_one(ticker_stop);
  pthread_join(ticker_thread, nullptr);
  ticker_running = false;
}

void restart_ticker_after_fork() noexcept {
  if (ticker_users > 0) start_ticker();
}

Anchor AnchorKeeper::first_anchor() {
  static const Anchor first = [] {
    const Anchor anchor = read_anchor();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return anchor;
  }();
  return first;
}

void AnchorKeeper::start(FileHeader& header) noexcept {
  due_ticks_ = 0;
  refresh(header);
}

void AnchorKeeper::refresh(FileHeader& header) noexcept {
  if (exchange_word(due_ticks_, kRefreshing) == kRefreshing) return;
  const Anchor now = read_anchor();
  Anchor& slot = header.later_anchors[next_slot_++ % 2];
  store_relaxed(slot.ticks, now.ticks);
  store_relaxed(slot.monotonic_ns, now.monotonic_ns);
  store_relaxed(slot.utc_ns, now.utc_ns);
  store_relaxed(slot.checksum, now.checksum);
  store_release(due_ticks_,
                now.ticks + std::min(now.ticks - header.first_anchor.ticks, kLongestAnchorTicks));
}

}  // namespace tare::compact
