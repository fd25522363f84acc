// The part of a module that is the same under every policy: everything but the fast paths.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tracers/compact/frames.h"
#include "tracers/compact/lanes.h"
#include "tracers/compact/site.h"

namespace tare::compact {

struct Policy {
  bool coarse = false;        // Time comes from a word that a ticker thread advances.
  bool non_temporal = false;  // Events in task context bypass the caches.
  Layout layout = Layout::kPacked;
  bool rings = false;  // Each CPU recycles a fixed share of the budget.
};

// The name of the event that gives a trigger's reason.
constexpr std::string_view kTriggerName = "trigger";

struct TriggerOptions {
  std::string path;  // Where to save. Without one, triggers do nothing.
  // How much to save before a trigger, or before its scope began, and how much after.
  std::chrono::nanoseconds before = std::chrono::seconds(1);
  std::chrono::nanoseconds after = std::chrono::milliseconds(50);
  std::chrono::nanoseconds interval = std::chrono::seconds(1);  // The least time between files.
  int signal = 0;  // If not 0, this signal is a trigger.
};

struct Options {
  std::string name;                      // Up to 63 bytes.
  std::uint64_t budget_bytes = 4 << 20;  // For pages, from 16 KiB to 1 TiB.
  std::string flight_file;               // Keeps the trace in this file; empty for memory alone.
  // Room for sources, up to 64 MiB. Clients get as much again.
  std::uint64_t dictionary_bytes = 1 << 20;
  bool enabled = true;
  // How many files of each series of crashes or dumps to keep, from 2 to 64.
  std::uint32_t kept_files = 8;
  Level level = Level::kTrace;  // Events of a lower level are not recorded.
  bool recode = false;          // Makes full pages smaller, so that the budget holds more.
  TriggerOptions triggers;
};

class Recorder;

// No thread may be emitting an event to a module while that module is destroyed.
class ModuleBase {
 public:
  ModuleBase(const ModuleBase&) = delete;
  ModuleBase& operator=(const ModuleBase&) = delete;

  // The client of that name, which is the same on every call. There may be any number of clients.
  Client client(std::string_view name);

  // A signal handler may call any of the public functions from here on.

  bool enabled(Level level = Level::kNone) const noexcept {
    return switches_.load(std::memory_order_relaxed) >= least_switches(level);
  }
  void set_enabled(bool on) noexcept;

  // The threshold: events of a lower level are not recorded.
  Level level() const noexcept;
  void set_level(Level level) noexcept;

  // Stops recording, whatever set_enabled() says, and marks a flight file as one to keep.
  void freeze() noexcept;
  void thaw() noexcept;
  bool frozen() const noexcept {
    return (switches_.load(std::memory_order_relaxed) & kThawed) == 0;
  }

  // Writes the trace out while writers go on. Each returns false, with errno set, on failure. A
  // file that is already at `path` is renamed to a numbered one: see old_files.h.
  [[nodiscard]] bool dump(int fd) const noexcept;
  [[nodiscard]] bool dump(const char* path) const noexcept;

  // Records the first 253 bytes of the reason, and has another thread save the events around now.
  // Returns false if they are left out, as when the last file was saved too recently.
  bool trigger(std::string_view reason) noexcept;
  TriggerCounts trigger_counts() const noexcept;

  // Whether CPU context uses rseq, rather than its fallback.
  bool uses_rseq() const noexcept { return uses_rseq_; }

  // For a scope that is left with no event, as the module is frozen.
  void skip_return() noexcept;

  // An event of that level is recorded if the switches are at least this.
  static constexpr std::uint8_t least_switches(Level level) noexcept {
    return kOn | kThawed | (kLevels - static_cast<std::uint8_t>(level));
  }
  const std::atomic<std::uint8_t>& switches() const noexcept { return switches_; }

 protected:
  // Throws UsageError.
  ModuleBase(const Options& options, const Policy& policy);
  ~ModuleBase();

  // Records the event or counts it as lost.
  void append(Role role, Site& site, std::span<const Type> types,
              std::span<const std::byte> payload) noexcept;

  // Like append(). The name of each client that isn't null is added after the fields.
  void append_loose(Role role, Site& site, std::span<const Type> types,
                    std::span<const LooseField> fields,
                    std::span<const Client* const> clients = {}) noexcept;

  // Like append(), for a payload that the fast path has already put in the lane's page, past its
  // commit. Clears the lane's busy gate.
  void append_again(Role role, ThreadLane& lane, Site& site, std::span<const Type> types,
                    std::span<const std::byte> payload) noexcept;

  // `records` are a batch's events, which take the time of the event before. On a CPU, that event
  // must be no earlier than `start_ticks`. Up to kRseqPieceBytes past their end may be read.
  void append_batch(Role role, std::span<const std::byte> records, std::uint32_t events,
                    std::uint64_t start_ticks) noexcept;

  // For a module that keeps its sources' codes itself. If there is no room for a source, its code
  // is kRefusedId, and its events count as lost.
  std::uint16_t add_source(const Site& site, std::span<const Type> types) noexcept;
  void append(Role role, std::uint32_t code, std::span<const std::byte> payload) noexcept;

  // What the fast paths read. Only the switches ever change.
  Tables* tables_ = nullptr;
  std::uintptr_t page_zero_ = 0;  // Where a page numbered 0 would be.
  std::ptrdiff_t rseq_area_ = 0;

 private:
  friend class Deadline;
  friend class Reader;

  // The switches are one byte, so that one comparison tests them all. A static module's are 0,
  // which is off, before its constructor has run.
  static constexpr std::uint8_t kLevels = 7;  // These bits hold kLevels minus the threshold.
  static constexpr std::uint8_t kThawed = 8;
  static constexpr std::uint8_t kOn = 16;

  std::atomic<std::uint8_t> switches_ = kThawed;
  bool uses_rseq_ = false;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace tare::compact
