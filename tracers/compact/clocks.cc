#include "tracers/compact/clocks.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <thread>

#include "runtime/base/futex.h"

namespace tare::compact {
namespace {

constexpr std::uint64_t kRefreshing = ~std::uint64_t{0};
constexpr std::uint64_t kLongestAnchorTicks = 1ULL << 31;

// A counter that is behind by less than this is only skewed between CPUs. By more, it has been
// reset.
constexpr std::uint64_t kMostSkewTicks = 1ULL << 30;
// How far stored ticks jump at a reset. It is more than the fast paths can add within a page, so
// the jump passes every event made so far.
constexpr std::uint64_t kLeapTicks = 1ULL << 42;
constexpr std::uint64_t kShortestSuspendNs = 1'000'000;

struct alignas(kCacheLineBytes) {
  std::uint64_t latest_ticks = 0;  // The ticks of a recent Moment.
  std::uint64_t offset = 0;
  std::uint64_t reset_ticks = 0;
} timeline;

std::uint32_t ticker_users = 0;
bool ticker_running = false;
pthread_t ticker_thread;
std::atomic<std::uint32_t> ticker_stop;

void* run_ticker(void* /*unused*/) {
  prctl(PR_SET_NAME, "tare-ticker");
  while (ticker_stop.load() == 0) {
    store_relaxed(coarse_clock.ticks, read_moment().ticks);
    futex_wait(ticker_stop, 0, monotonic_ns() + kCoarsePeriodNs);
  }
  return nullptr;
}

// Its callers have signals blocked, and the thread inherits that.
int start_ticker() {
  store_relaxed(coarse_clock.ticks, read_moment().ticks);
  ticker_stop = 0;
  const int error = pthread_create(&ticker_thread, nullptr, run_ticker, nullptr);
  ticker_running = error == 0;
  return error;
}

// How long the machine has spent suspended, give or take a constant.
std::uint64_t read_suspended_ns(std::uint64_t& boot_ns) {
  const std::uint64_t awake_ns = monotonic_ns();
  boot_ns = read_clock_ns(CLOCK_BOOTTIME);
  return boot_ns - awake_ns;
}

bool is_longer_suspended(std::uint64_t now_ns, std::uint64_t before_ns) {
  return static_cast<std::int64_t>(now_ns - before_ns) > std::int64_t{kShortestSuspendNs};
}

// Reads the clocks a few times and keeps the quickest reading, as any one may be interrupted.
AnchorKeeper::Reading read_anchor() {
  AnchorKeeper::Reading best{};
  std::uint64_t best_spread = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Moment before = read_moment();
    std::uint64_t boot_ns = 0;
    const std::uint64_t suspended_ns = read_suspended_ns(boot_ns);
    const std::uint64_t utc = utc_ns();
    const std::uint64_t spread = ordered_ticks() + before.offset - before.ticks;
    if (spread >= best_spread) continue;
    best_spread = spread;
    best = {{before.ticks + spread * 5 / 6, boot_ns, utc, 0}, suspended_ns, before.offset};
  }
  best.anchor.checksum = checksum(best.anchor);
  return best;
}

// The process's first two readings, a millisecond apart.
const std::array<AnchorKeeper::Reading, 2>& first_readings() {
  static const auto readings = [] {
    const AnchorKeeper::Reading first = read_anchor();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::array{first, read_anchor()};
  }();
  return readings;
}

// Copies a word at a time, as a dump may be reading `to`. A torn copy fails its checksum.
template <class T>
void publish(T& to, const T& from) {
  auto* word = reinterpret_cast<std::uint64_t*>(&to);
  for (const std::uint64_t value : std::bit_cast<std::array<std::uint64_t, sizeof(T) / 8>>(from)) {
    store_release(*word++, value);
  }
}

}  // namespace

// The counter is read last. So however long this thread is held up between the loads, the counter
// can seem to be behind only if it is, and the offset is never newer than the counter.
Moment read_moment() noexcept {
  for (;;) {
    const std::uint64_t latest = load_acquire(timeline.latest_ticks);
    const std::uint64_t offset = load_acquire(timeline.offset);
    const std::uint64_t reset_ticks = load_acquire(timeline.reset_ticks);
    const std::uint64_t ticks = ordered_ticks() + offset;
    if (ticks + kMostSkewTicks >= latest) {
      if (ticks > latest + kMostSkewTicks / 4) raise_word(timeline.latest_ticks, ticks);
      return {ticks, offset, reset_ticks};
    }
    raise_word(timeline.reset_ticks, latest + kLeapTicks / 2);
    replace_word(timeline.offset, offset, offset + (latest + kLeapTicks - ticks));
  }
}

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

Anchor AnchorKeeper::first_anchor() { return first_readings()[0].anchor; }

double AnchorKeeper::first_ticks_per_ns() {
  const auto& [first, second] = first_readings();
  return static_cast<double>(second.anchor.ticks - first.anchor.ticks) /
         static_cast<double>(second.anchor.boot_ns - first.anchor.boot_ns);
}

AnchorKeeper::AnchorKeeper(HeaderBlock& block, bool coarse)
    : block_(block),
      coarse_(coarse),
      last_(first_readings()[1]),
      first_since_break_(first_anchor()),
      span_ticks_(last_.anchor.ticks - first_since_break_.ticks),
      span_ns_(last_.anchor.boot_ns - first_since_break_.boot_ns) {
  refresh(read_moment().ticks);
}

void AnchorKeeper::restart_after_fork() noexcept {
  // The parent may have added breaks to its file since the fork.
  for (ClockBreak& clock_break : block_.breaks) {
    if (clock_break.number > breaks_) clock_break = {};
  }
  due_ticks_ = 0;
  refresh(read_moment().ticks);
}

LaneTime AnchorKeeper::whole_time_after(const Page* page, std::uint64_t last) noexcept {
  const Moment now = read_moment();
  LaneTime time{now.ticks - lane_offset(now.offset), lane_offset(now.offset)};
  time.needs_new_page = page == nullptr || load_relaxed(page->base_ticks) < now.reset_ticks;
  if (time.ticks < last && (!time.needs_new_page || last - time.ticks < kMostSkewTicks)) {
    time.ticks = last;
  }
  if (time.ticks - last < kSilenceTicks) return time;
  std::uint64_t boot_ns = 0;
  if (now.offset != load_relaxed(last_.offset) ||
      is_longer_suspended(read_suspended_ns(boot_ns), load_relaxed(last_.suspended_ns))) {
    refresh(now.ticks);
  }
  return time;
}

double AnchorKeeper::ns_per_tick() const noexcept {
  return static_cast<double>(span_ns_) / static_cast<double>(span_ticks_);
}

// Whether ticks have kept step with time since the last anchor. They can also diverge without a
// suspend, as when a virtual machine is moved or restored. The margin is wider than any slew that a
// time daemon applies.
bool AnchorKeeper::follows_last(const Reading& now) const noexcept {
  if (now.offset != last_.offset || is_longer_suspended(now.suspended_ns, last_.suspended_ns)) {
    return false;
  }
  const auto ticks = static_cast<std::int64_t>(now.anchor.ticks - last_.anchor.ticks);
  const double expected_ns = static_cast<double>(ticks) * ns_per_tick();
  const auto elapsed_ns = static_cast<double>(now.anchor.boot_ns - last_.anchor.boot_ns);
  return std::abs(expected_ns - elapsed_ns) <= elapsed_ns / 8 + 10 * kShortestSuspendNs;
}

void AnchorKeeper::add_break(const Anchor& after, std::uint64_t event_ticks) noexcept {
  // The break is placed kSilenceTicks early, because another thread may have emitted after the same
  // suspend, a moment before this one.
  ClockBreak added{
      .number = ++breaks_,
      .ns_per_tick = static_cast<float>(ns_per_tick()),
      .ticks = std::max(std::min(event_ticks, after.ticks) - kSilenceTicks, last_.anchor.ticks + 1),
      .before_ticks = last_.anchor.ticks,
      .before_boot_ns = last_.anchor.boot_ns,
      .after_ticks = after.ticks,
      .after_boot_ns = after.boot_ns};
  added.checksum = checksum(added);
  publish(block_.breaks[added.number % block_.breaks.size()], added);
  first_since_break_ = after;
}

void AnchorKeeper::refresh(std::uint64_t event_ticks) noexcept {
  if (exchange_word(due_ticks_, kRefreshing) == kRefreshing) return;
  const Reading now = read_anchor();
  if (!follows_last(now)) add_break(now.anchor, event_ticks);
  publish(block_.header.later_anchors[next_slot_++ % 2], now.anchor);
  last_.anchor = now.anchor;
  store_relaxed(last_.suspended_ns, now.suspended_ns);
  store_relaxed(last_.offset, now.offset);
  if (now.anchor.ticks > first_since_break_.ticks + span_ticks_) {
    span_ticks_ = now.anchor.ticks - first_since_break_.ticks;
    span_ns_ = now.anchor.boot_ns - first_since_break_.boot_ns;
  }
  const std::uint64_t lane_ticks = now.anchor.ticks - lane_offset(now.offset);
  store_release(due_ticks_, lane_ticks + std::min(span_ticks_, kLongestAnchorTicks));
}

}  // namespace tare::compact
