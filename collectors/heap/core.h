// The base of the `concurrent` and `stw` collectors: the heap, threads, settings and reports that
// they have in common.
#pragma once

#include "collectors/heap/mark_pool.h"
#include "collectors/heap/scavenger.h"
#include "runtime/mutators/fork.h"
#include "tare/collector.h"

namespace tare::gc {

class Core : private ForkObserver {
 public:
  static constexpr CollectorPromises kPromises{.precise = true,
                                               .interior_pointers = true,
                                               .finalizers = true,
                                               .weak_references = true,
                                               .heap_limit = true,
                                               .heap_goal = true};

  static std::vector<Parameter> parameters();

  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  HeapUsage usage() const { return space_.usage(); }
  void start_timing() { ledger_.start_timing(); }
  void stop_timing() { ledger_.stop_timing(usage().committed_bytes); }
  void report(std::vector<Metric>& metrics) const {
    ledger_.report(usage().committed_bytes, metrics);
  }

 protected:
  friend class Allocator;

  // In the order of the choices of the parameter `verify`.
  enum class Verify : std::uint8_t { kOff, kOn, kSafepoints };

  Core(World& world, const CollectorConfig& config);
  virtual ~Core() = default;

  // A collector's constructor calls start_threads last, and its destructor calls stop_threads
  // first. Each marking thread runs `mark`, and `begin_cycle` is passed to Scavenger::start.
  void start_threads(unsigned markers, std::function<void()> mark,
                     std::function<void()> begin_cycle);
  void stop_threads() noexcept;

  void before_fork(std::span<MutatorThread* const> threads) noexcept override;
  void after_fork_in_child() noexcept override;

  // How much may be allocated on top of the live data. Under a heap limit, there is no such bound.
  std::uint64_t headroom_bytes(std::uint64_t live_bytes) const noexcept;
  // Verifies the marks, if `verify` is on. Called in a pause, just before or after marking.
  void verify() noexcept;

  World& world_;
  const unsigned headroom_percent_;
  const bool has_limit_;
  const Verify verify_;
  Ledger ledger_;
  Space space_;
  References references_;
  MarkPool pool_;
  Scavenger scavenger_;
  HelperThreads markers_;

 private:
  void after_fork_in_parent() noexcept override;
  void resume_in_child() noexcept override;

  std::optional<ForkRegistration> fork_registration_;
  // Large objects that other threads were zeroing at a fork. The child has to free their pages.
  std::vector<PageRun> unpublished_at_fork_;
};

}  // namespace tare::gc
