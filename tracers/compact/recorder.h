// Owns a module's storage, dictionary and pages, and records the events that the fast paths cannot:
// the first of a site or a thread, a task's first after a switch, one after a silence, and one that
// needs a new page.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "tracers/compact/clocks.h"
#include "tracers/compact/dictionary.h"
#include "tracers/compact/dump.h"
#include "tracers/compact/module_base.h"
#include "tracers/compact/page_pool.h"
#include "tracers/compact/storage.h"
#include "tracers/compact/triggers.h"

namespace tare::compact {

struct CpuView;

class Recorder {
 public:
  Recorder(const Options& options, const Policy& policy);
  Recorder(const Recorder&) = delete;
  ~Recorder();

  Storage& storage() noexcept { return storage_; }
  Notes& notes() noexcept { return notes_; }
  Triggers* triggers() noexcept { return triggers_ ? &*triggers_ : nullptr; }
  Tables& tables() const noexcept { return *reinterpret_cast<Tables*>(tables_.data()); }
  bool uses_rseq() const noexcept { return uses_rseq_; }
  std::ptrdiff_t area() const noexcept { return rseq_area_; }

  bool dump(const DumpPlan& plan, int fd) noexcept;

  // The client's ID, or kRefusedId if the dictionary has no room for it.
  std::uint16_t number_client(std::string_view name) noexcept;

  // The source's code, or kRefusedId if there is no room for it.
  std::uint16_t add_source(const Site& site, std::span<const Type> types) noexcept;
  // Likewise, and quickly for a site that it has seen before.
  std::uint16_t code_of(Site& site, std::span<const Type> types) noexcept {
    const std::uint16_t code = load_acquire(tables().sites[load_relaxed(site.serial)].code);
    return code != 0 ? code : register_site(site, types);
  }

  // In append.cc.
  void append(Role role, std::uint32_t code, std::span<const std::byte> payload) noexcept;

  struct Records {
    std::span<const std::byte> bytes;
    std::uint32_t events = 0;
  };
  // In batches.cc.
  void append_batch(Role role, Records batch, std::uint64_t start_ticks) noexcept;

  // Visits every module in the process, holding that module's lock.
  static void for_each(FunctionRef<void(Recorder&)> visit) noexcept;

  static void before_fork() noexcept;
  static void after_fork_in_parent() noexcept;
  static void after_fork_in_child() noexcept;

 private:
  struct Pending {
    Role role;
    std::uint32_t code;
    std::span<const std::byte> payload;
  };

  std::uint16_t register_site(Site& site, std::span<const Type> types) noexcept;

  std::uint16_t add_source_locked(const Site& site, std::span<const Type> types) noexcept;
  void join_process_list();
  void close() noexcept;
  static void note_thread_exit(std::uint32_t thread);

  // In append.cc. Each returns false or null if the event is lost.
  template <Layout kLayout>
  bool append_in(const Pending& event) noexcept;
  template <Layout kLayout>
  Page* append_to_lane(ThreadLane& lane, std::uint64_t context, const Pending& event) noexcept;
  template <Layout kLayout>
  bool append_by_rseq(const Pending& event) noexcept;
  std::uint64_t open_page(Page& page, std::uint32_t lane, std::uint32_t sequence,
                          std::uint64_t context, std::uint64_t least_ticks,
                          std::uint16_t first_recoded = 0) noexcept;
  Page* turn_page(ThreadLane& lane, std::uint64_t context, std::uint64_t ticks) noexcept;
  bool turn_page(const CpuView& view, std::uint64_t ticks) noexcept;

  // The calling thread's CPU and its page, as they are now. False if the thread has no rseq.
  bool view_cpu(CpuView& view) noexcept;

  // In batches.cc. Each returns the first of the batch's events, as many as it could take.
  Records fitting(Records batch, std::size_t room) const noexcept;
  Records continue_on_cpu(Records batch, std::uint64_t start_ticks) noexcept;
  Records continue_in_lane(Role role, Records batch, std::uint64_t start_ticks) noexcept;

  // In archive.cc. Gives the pool a page that nothing will write again, recoded if the module
  // recodes. The ticks are the time now, in both forms: see LaneTime.
  void retire(std::uint32_t cpu, Page& page, std::uint64_t base_ticks,
              std::uint64_t lane_ticks) noexcept;
  bool archive(ThreadLane& lane, std::uint32_t cpu, const Page& page,
               std::uint64_t lane_ticks) noexcept;
  std::uint32_t number_of(const ThreadLane& lane) const noexcept {
    return &lane - tables().threads[0].data();
  }

  const Policy policy_;
  const bool recodes_;
  std::mutex mutex_;  // Guards the dictionary and the depot. Taken by SignalSafeLock.
  Reservation tables_;
  std::optional<Triggers> triggers_;
  Storage storage_;
  Dictionary dictionary_;
  Notes notes_;
  PagePool pool_;
  AnchorKeeper anchors_;
  std::uint16_t last_shaped_code_ = 0;
  bool uses_rseq_ = false;
  std::ptrdiff_t rseq_area_ = 0;
  Recorder* next_ = nullptr;  // In the process's list, under process_mutex().
};

}  // namespace tare::compact
