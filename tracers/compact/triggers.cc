#include "tracers/compact/triggers.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "runtime/base/errors.h"
#include "runtime/base/futex.h"
#include "tracers/compact/dump.h"
#include "tracers/compact/recorder.h"
#include "tracers/compact/system.h"
#include "tracers/compact/trigger_signals.h"

namespace tare::compact {
namespace {

constexpr std::uint64_t kLookEveryNs = 20'000'000;
constexpr std::chrono::seconds kHang{1};

constexpr Site kTriggerSite{.file = "tare", .format = "{}", .name = kTriggerName};
constexpr std::array kTriggerTypes{Type::kString};

TriggerOptions checked(TriggerOptions options) {
  if (std::min({options.before, options.after, options.interval}).count() < 0) {
    throw UsageError("a trigger's before, after and interval cannot be negative");
  }
  const Place place(options.path.c_str());
  struct stat status{};
  const bool is_taken = stat(options.path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  if (is_taken || !place.found() || faccessat(place.folder(), ".", W_OK, AT_EACCESS) != 0) {
    throw UsageError(options.path + ": cannot save triggers there: " +
                         (is_taken ? "it is not a regular file" : std::strerror(errno)),
                     "give another path");
  }
  options.path = std::filesystem::absolute(options.path);
  return options;
}

void add_to(std::uint64_t& count, std::uint64_t more) {
  __atomic_fetch_add(&count, more, __ATOMIC_RELAXED);
}

std::uint64_t inode_of(const Place& place, const FileName& name) {
  struct stat status{};
  return fstatat(place.folder(), name.c_str(), &status, 0) == 0 ? status.st_ino : 0;
}

}  // namespace

void Triggers::SavedFiles::add(const Place& place, std::uint64_t triggers) noexcept {
  if (triggers != 0 && count_ < files_.size()) {
    files_[count_++] = {inode_of(place, place.name()), triggers};
  }
}

std::uint64_t Triggers::SavedFiles::forget_missing(const Place& place) noexcept {
  std::size_t found = 0;  // Those that are found gather at the start.
  place.list("", [&](std::string_view rest) {
    const std::span unseen = std::span(files_).subspan(found, count_ - found);
    const auto file =
        std::ranges::find(unseen, inode_of(place, place.name().with(rest)), &File::inode);
    if (file != unseen.end()) std::swap(*file, files_[found++]);
  });
  std::uint64_t triggers = 0;
  for (; count_ > found; --count_) triggers += files_[count_ - 1].triggers;
  return triggers;
}

Triggers::Triggers(const TriggerOptions& options, Recorder& recorder, std::uint64_t page_count)
    : options_(checked(options)),
      ticks_per_ns_(AnchorKeeper::first_ticks_per_ns()),
      recorder_(recorder),
      window_(page_count) {}

Triggers::~Triggers() { stop(); }

void Triggers::start() {
  code_ = recorder_.add_source(kTriggerSite, kTriggerTypes);
  if (const int error = start_thread(); error != 0) {
    throw UsageError(std::string("cannot start the thread that saves triggers: ") +
                     std::strerror(error));
  }
  if (options_.signal != 0) subscribe_to_signal(options_.signal, *this);
}

int Triggers::start_thread() noexcept {
  const SignalsBlocked blocked;  // The thread inherits that.
  const auto body = [](void* self) -> void* {
    static_cast<Triggers*>(self)->run();
    return nullptr;
  };
  const int error = pthread_create(&thread_, nullptr, body, this);
  running_ = error == 0;
  return error;
}

void Triggers::stop() noexcept {
  unsubscribe_from_signal(*this);
  if (!std::exchange(running_, false)) return;
  stopping_ = 1;
  futex_wake_one(stopping_);
  pthread_join(thread_, nullptr);
  save_pending();
}

void Triggers::restart_after_fork() noexcept {
  forget_signal_handlers_after_fork();
  new (&saving_) std::mutex;  // The parent's saving thread may have held it.
  files_ = {};
  window_.reset_after_fork();
  next_window_ticks_ = 0;
  for (std::uint32_t thread = 1; thread < thread_index_end(); ++thread) {
    for (std::atomic<std::uint64_t>& watch : watches_of(thread)) watch = 0;
  }
  if (running_) start_thread();
}

std::uint64_t Triggers::ticks_of(std::chrono::nanoseconds time) const noexcept {
  constexpr double kLongest = 0x1p61;  // Sums of a few of these cannot overflow.
  return static_cast<std::uint64_t>(
      std::clamp(static_cast<double>(time.count()) * ticks_per_ns_, 0.0, kLongest));
}

bool Triggers::raise(std::uint64_t from_ticks, std::string_view reason,
                     std::uint64_t more_ticks) noexcept {
  if ((load_relaxed(recorder_.storage().header().flags) & kFrozenFlag) == 0) {
    // A short string, which a cold thread writes quickest.
    std::array<std::byte, 1 + kShortStringBytes> payload;
    const std::size_t size = std::min(reason.size(), kShortStringBytes);
    copy_short(put<std::uint8_t>(payload.data(), size), reason.data(), size);
    recorder_.append(Role::kTask, code_, {payload.data(), 1 + size});
  }
  TriggerCounts& counts = recorder_.storage().block().triggers;
  add_to(counts.raised, 1);
  const std::uint64_t now = read_moment().ticks;
  const bool kept = window_.add(
      {ticks_of(options_.before) + more_ticks, from_ticks, now, ticks_of(options_.after)},
      now >= next_window_ticks_);
  if (!kept) add_to(counts.left_out, 1);
  return kept;
}

std::atomic<std::uint64_t>* Triggers::watch(std::uint64_t due_ticks) noexcept {
  const std::uint32_t thread = attach_thread().ticket.lanes_offset / sizeof(ThreadLanes);
  if (thread == 0) return nullptr;
  // Only this thread takes them, and a signal handler gives back what it takes.
  for (std::atomic<std::uint64_t>& watch : watches_of(thread)) {
    if (watch.load(std::memory_order_relaxed) != 0) continue;
    watch.store(due_ticks + ticks_of(kHang), std::memory_order_relaxed);
    return &watch;
  }
  return nullptr;
}

void Triggers::look_for_hangs(std::uint64_t now_ticks) noexcept {
  const std::uint64_t seen_ticks = std::exchange(hangs_seen_ticks_, now_ticks);
  for (std::uint32_t thread = 1; thread < thread_index_end(); ++thread) {
    for (const std::atomic<std::uint64_t>& watch : watches_of(thread)) {
      const std::uint64_t due_ticks = watch.load(std::memory_order_relaxed);
      if (due_ticks <= seen_ticks || due_ticks > now_ticks) continue;
      // With all that there is, since the cause of a hang comes before it.
      raise(now_ticks, "a scope is still open, a second after its deadline", now_ticks);
      return;
    }
  }
}

void Triggers::run() noexcept {
  prctl(PR_SET_NAME, "tare-triggers");
  while (stopping_ == 0) {
    const std::uint64_t now = read_moment().ticks;
    if (!window_.is_pending()) {
      if (now >= next_window_ticks_) look_for_hangs(now);
    } else if (now >= window_.until_ticks()) {
      save_pending();
    }
    futex_wait(stopping_, 0, monotonic_ns() + kLookEveryNs);
  }
}

void Triggers::save_pending() noexcept {
  const SignalSafeLock lock(saving_);
  if (!window_.is_pending()) return;
  window_.close();
  recorder_.notes().refresh();
  const Storage& storage = recorder_.storage();
  const Place place(options_.path.c_str());
  files_.forget_missing(place);  // What the user has taken away still counts as kept.
  const bool saved = write_dump(storage.block(), {.window = &window_}, options_.path.c_str(),
                                storage.kept_files());
  TriggerCounts& counts = storage.block().triggers;
  if (!saved) store_relaxed(counts.error, errno);
  next_window_ticks_ = read_moment().ticks + ticks_of(options_.interval);
  const auto [triggers, whole] = window_.finish();
  const std::uint64_t kept = saved && whole ? triggers : 0;
  const std::uint64_t displaced = files_.forget_missing(place);
  files_.add(place, kept);
  add_to(counts.kept, kept - displaced);
  add_to(counts.left_out, triggers - kept + displaced);
}

}  // namespace tare::compact
