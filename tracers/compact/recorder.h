// Owns a module's storage, dictionary and pages, and records the events that the fast paths cannot:
// the first of a site or a thread, a task's first after a switch, one after a silence, and one that
// needs a new page.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "tracers/compact/clocks.h"
#include "tracers/compact/dictionary.h"
#include "tracers/compact/module_base.h"
#include "tracers/compact/page_pool.h"
#include "tracers/compact/storage.h"

namespace tare::compact {

struct CpuView;

class Recorder {
 public:
  Recorder(const Options& options, const Policy& policy);
  Recorder(const Recorder&) = delete;
  ~Recorder();

  Storage& storage() noexcept { return storage_; }
  Notes& notes() noexcept { return notes_; }
  Tables& tables() const noexcept { return *reinterpret_cast<Tables*>(tables_.data()); }
  bool uses_rseq() const noexcept { return uses_rseq_; }
  std::ptrdiff_t area() const noexcept { return rseq_area_; }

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

  static void note_thread_exit(std::uint32_t thread);

  // In append.cc. Each returns false or null if the event is lost.
  template <Layout kLayout>
  bool append_in(const Pending& event) noexcept;
  template <Layout kLayout>
  Page* append_to_lane(ThreadLane& lane, std::uint64_t context, const Pending& event) noexcept;
  template <Layout kLayout>
  bool append_by_rseq(const Pending& event) noexcept;
  std::uint64_t open_page(Page& page, std::uint32_t lane, std::uint32_t sequence,
                          std::uint64_t context, std::uint64_t least_ticks) noexcept;
  Page* turn_page(ThreadLane& lane, std::uint64_t context, std::uint64_t ticks) noexcept;
  bool turn_page(const CpuView& view, std::uint64_t ticks) noexcept;

  const Policy policy_;
  std::mutex mutex_;  // Guards the dictionary and the depot. Taken by SignalSafeLock.
  Reservation tables_;
  Storage storage_;
  Dictionary dictionary_;
  Notes notes_;
  PagePool pool_;
  AnchorKeeper anchors_;
  bool uses_rseq_ = false;
  std::ptrdiff_t rseq_area_ = 0;
  Recorder* next_ = nullptr;  // In the process's list, under process_mutex().
};

}  // namespace tare::compact
