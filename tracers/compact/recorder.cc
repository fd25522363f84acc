#include "tracers/compact/recorder.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tracers/compact/encoding.h"
#include "tracers/compact/old_files.h"
#include "tracers/compact/process_hooks.h"
#include "tracers/compact/rseq.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/system.h"
#include "tracers/compact/threads.h"

namespace tare::compact {
namespace {

// Both are guarded by process_mutex().
Recorder* first_recorder = nullptr;
sigset_t mask_before_fork;

// The process that has the recorders. A child that ran no fork handlers has another ID.
pid_t recording_pid = 0;

// A site's serial is its number in this index. Equal sites share one, so reloading a library uses
// up no more.
HashIndex<kMaxSites> site_serials;

void require_size(const std::string& what, std::uint64_t bytes, std::uint64_t least,
                  std::uint64_t most) {
  if (bytes >= least && bytes <= most) return;
  throw UsageError(what + " cannot be " + format_bytes(bytes),
                   "give from " + format_bytes(least) + " to " + format_bytes(most));
}

FileHeader make_header(const Options& options, const Policy& policy) {
  require_size("a trace's budget", options.budget_bytes, 4 * kPageBytes, 1024 * kGiB);
  require_size("a trace's dictionary", options.dictionary_bytes, kPageBytes, kMostDictionaryRoom);
  if (options.kept_files < kLeastKeptFiles || options.kept_files > kMostKeptFiles) {
    throw UsageError("a trace's kept_files is out of range", "give from 2 to 64");
  }
  if (options.triggers.signal != 0 && options.triggers.path.empty()) {
    throw UsageError("a trace has a signal for triggers, but nowhere to save them",
                     "set triggers.path");
  }
  if (options.recode && (policy.layout == Layout::kTlv || policy.rings)) {
    throw UsageError("a trace with the TLV layout or with rings cannot be recoded");
  }
  FileHeader header{};
  require_size("a trace module's name", options.name.size(), 0, header.name.size() - 1);
  header.magic = kFileMagic;
  header.version = kFormatVersion;
  header.kind = FileKind::kFlight;
  header.layout = policy.layout;
  header.traits = (policy.non_temporal ? kNonTemporalTrait : 0) | (policy.rings ? kRingsTrait : 0);
  header.ticks_are_tsc = kTicksAreTsc;
  header.pid = getpid();
  header.page_count = options.budget_bytes / kPageBytes;
  header.dictionary_capacity = 2 * round_up(options.dictionary_bytes, kPageBytes);
  header.resolution_ns = policy.coarse ? kCoarsePeriodNs : 1;
  options.name.copy(header.name.data(), options.name.size());
  header.first_anchor = AnchorKeeper::first_anchor();
  header.checksum = checksum(header);
  return header;
}

// Returns 0 if the process has too many sites.
std::uint32_t serial_of(Site& site, std::span<const Type> types) {
  if (load_relaxed(site.serial) == 0) {
    const std::uint64_t hash = hash_of_source(site, types);
    const std::uint32_t known = site_serials.find(hash, [](std::uint32_t) { return true; });
    replace_word(site.serial, 0, known != 0 ? known : site_serials.add(hash, 0));
  }
  return load_relaxed(site.serial);
}

}  // namespace

Recorder::Recorder(const Options& options, const Policy& policy)
    : policy_(policy),
      recodes_(options.recode),
      tables_(sizeof(Tables)),
      // Before the storage, so that a refusal leaves the last run's flight file where it is.
      triggers_(options.triggers.path.empty()
                    ? std::nullopt
                    : std::make_optional<Triggers>(options.triggers, *this,
                                                   make_header(options, policy).page_count)),
      storage_(make_header(options, policy), options.flight_file, options.kept_files),
      dictionary_(storage_),
      notes_(storage_, tables(), mutex_),
      pool_(storage_, tables(), notes_, mutex_, policy.coarse, policy.rings),
      anchors_(storage_.block(), policy.coarse) {
  static std::once_flag once;
  std::call_once(once, prepare_threads, note_thread_exit);
  uses_rseq_ = (register_barriers() && rseq_registered()) || rseq_stand_in_is_used();
  rseq_area_ = rseq_stand_in_is_used() ? stand_in_area() : rseq_area();
  tables().threads[0][0].gate = kBusyGate;
  if (triggers_) pool_.set_window(triggers_->window());
  join_process_list();
  try {
    if (triggers_) triggers_->start();
  } catch (const UsageError&) {
    close();
    throw;
  }
}

void Recorder::join_process_list() {
  const SignalSafeLock lock(process_mutex());
  if (const int error = policy_.coarse ? retain_ticker() : 0; error != 0) {
    throw UsageError(std::string("cannot start the coarse clock's thread: ") +
                     std::strerror(error));
  }
  store_relaxed(recording_pid, getpid());
  next_ = std::exchange(first_recorder, this);
}

Recorder::~Recorder() { close(); }

void Recorder::close() noexcept {
  if (triggers_) triggers_->stop();
  const SignalSafeLock lock(process_mutex());
  Recorder** link = &first_recorder;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  if (policy_.coarse) release_ticker();
}

std::uint16_t Recorder::number_client(std::string_view name) noexcept {
  if (const std::optional<std::uint16_t> id = dictionary_.find_client(name)) return *id;
  const SignalSafeLock lock(mutex_);
  return dictionary_.add_client(name);
}

bool Recorder::dump(const DumpPlan& plan, int fd) noexcept {
  notes_.refresh();
  return write_dump(storage_.block(), plan, fd);
}

std::uint16_t Recorder::add_source_locked(const Site& site, std::span<const Type> types) noexcept {
  const std::uint16_t code = dictionary_.add_source(site, types);
  // A code that was there already may be in use.
  if (code != kRefusedId && code > last_shaped_code_) {
    tables().shapes[code] = PayloadShape(types, policy_.layout, kFormatVersion);
    last_shaped_code_ = code;
  }
  return code;
}

std::uint16_t Recorder::add_source(const Site& site, std::span<const Type> types) noexcept {
  const SignalSafeLock lock(mutex_, UnlessForkIsStuck{});
  return lock.held() ? add_source_locked(site, types) : kRefusedId;
}

std::uint16_t Recorder::register_site(Site& site, std::span<const Type> types) noexcept {
  if (!site.types.empty()) types = site.types;
  const std::uint32_t serial = serial_of(site, types);
  if (serial == 0) return kRefusedId;
  const SignalSafeLock lock(mutex_, UnlessForkIsStuck{});
  if (!lock.held()) return kRefusedId;
  const std::uint16_t code = add_source_locked(site, types);
  // Release, so that a dump that sees an event with this code also sees its entry.
  SiteCodes& codes = tables().sites[serial];
  store_release(codes.code, code);
  const Geometry geometry = geometry_of(policy_.layout);
  if (code != kRefusedId && code < geometry.code_limit() && policy_.layout != Layout::kCalls) {
    store_release(codes.bound, code + geometry.bound_bias());
  }
  return code;
}

void Recorder::note_thread_exit(std::uint32_t thread) {
  for (Recorder* recorder = first_recorder; recorder != nullptr; recorder = recorder->next_) {
    const std::scoped_lock lock(recorder->mutex_);
    recorder->notes_.note_exit(thread);
  }
}

void Recorder::for_each(FunctionRef<void(Recorder&)> visit) noexcept {
  if (load_relaxed(recording_pid) != getpid()) return;
  const SignalSafeLock lock(process_mutex(), UnlessForkIsStuck{});
  if (!lock.held()) return;
  for (Recorder* recorder = first_recorder; recorder != nullptr; recorder = recorder->next_) {
    const std::scoped_lock own(recorder->mutex_);
    visit(*recorder);
  }
}

void save_pending_triggers() noexcept {
  Recorder::for_each([](Recorder& recorder) {
    if (Triggers* const triggers = recorder.triggers()) triggers->save_pending();
  });
}

void close_traces(Storage::Ending ending) noexcept {
  Recorder::for_each([&](Recorder& recorder) { recorder.storage().close_trace(ending); });
}

void reopen_traces() noexcept {
  Recorder::for_each([](Recorder& recorder) { recorder.storage().reopen(); });
}

void rename_thread(pthread_t thread, const char* name) noexcept {
  Recorder::for_each([&](Recorder& recorder) { recorder.notes().rename(thread, name); });
}

// A plug-in has its own copy of the function below, but shares this flag with the program.
inline constinit bool process_is_watched = false;

// Runs at load time, before the program registers its own handlers. The tracer's handlers are then
// the last before a fork and the first after it, so the program's can trace. The tracer's exit
// handler is also the last, and closes the modules that were never destroyed.
[[gnu::constructor(101)]] static void watch_process() noexcept {
  if (std::exchange(process_is_watched, true)) return;
  pthread_atfork(Recorder::before_fork, Recorder::after_fork_in_parent,
                 Recorder::after_fork_in_child);
  on_exit(
      [](int status, void* /*unused*/) {
        save_pending_triggers();
        if (status == 0) close_traces(Storage::Ending::kCertain);
      },
      nullptr);
}

void Recorder::before_fork() noexcept {
  sigset_t old;
  block_signals(old);
  process_mutex().lock();
  forking.store(true, std::memory_order_relaxed);
  mask_before_fork = old;
  for (Recorder* recorder = first_recorder; recorder != nullptr; recorder = recorder->next_) {
    recorder->mutex_.lock();
    recorder->storage_.before_fork();
  }
}

void Recorder::after_fork_in_parent() noexcept {
  for (Recorder* recorder = first_recorder; recorder != nullptr; recorder = recorder->next_) {
    recorder->mutex_.unlock();
  }
  const sigset_t old = mask_before_fork;
  forking.store(false, std::memory_order_relaxed);
  process_mutex().unlock();
  pthread_sigmask(SIG_SETMASK, &old, nullptr);
}

// The other threads are gone, perhaps from the middle of an event, so the child starts afresh.
void Recorder::after_fork_in_child() noexcept {
  const KeepErrno keep;
  for (Recorder* recorder = first_recorder; recorder != nullptr; recorder = recorder->next_) {
    Tables& tables = recorder->tables();
    std::fill_n(tables.threads.begin() + 1, thread_index_end() - 1, ThreadLanes{});
    std::fill_n(tables.cpus.begin(), tables.cpus_end, CpuLane{});
    recorder->storage_.leave_parent();
    recorder->notes_.reset_after_fork();
    recorder->pool_.reset_after_fork();
    recorder->anchors_.restart_after_fork();
    if (recorder->triggers_) recorder->triggers_->restart_after_fork();
  }
  store_relaxed(recording_pid, getpid());
  forget_threads_after_fork();
  if (first_recorder != nullptr) register_barriers();
  restart_ticker_after_fork();
  after_fork_in_parent();
}

}  // namespace tare::compact
