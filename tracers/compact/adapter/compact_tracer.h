// Adapts the compact library to the tracer contract. An event takes the same path as one from
// TARE_TRACE.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "runtime/base/paths.h"
#include "tare/tracer.h"
#include "tracers/compact/trace.h"

namespace tare {

// The part of the adapter that doesn't depend on the policy.
class CompactTracerBase {
 public:
  static std::vector<Parameter> parameters();
  static TraceTotals read_after_crash(const std::string& folder, TraceVisitor visit);
  static TraceTotals read_saved(const std::string& path, TraceVisitor visit);
  void report(std::vector<Metric>& metrics) const;

 protected:
  explicit CompactTracerBase(const TracerConfig& config);
  ~CompactTracerBase();

  static TraceTotals read_module(const compact::ModuleBase& module, TraceVisitor visit);
  static void read_module_threads(const compact::ModuleBase& module,
                                  FunctionRef<void(const TraceThread&)> visit);
  static void dump_module(const compact::ModuleBase& module, const std::string& path);

  // The contract identifies a client by a number alone. So the adapter keeps each client that the
  // module didn't number, and numbers it itself.
  static std::uint32_t contract_id(const compact::Client& client);
  static const compact::Client& unnumbered_client(std::uint32_t id) noexcept;

  template <Event E>
  static constexpr auto kFieldNames = [] {
    std::array<std::string_view, E::kInfo.fields.size()> names;
    for (std::size_t at = 0; at < names.size(); ++at) names[at] = E::kInfo.fields[at].name;
    return names;
  }();

  template <Event E>
  static inline constinit compact::Site site_of{.file = "events.toml",
                                                .format = E::kInfo.format,
                                                .name = E::kInfo.name,
                                                .field_names = kFieldNames<E>};

  // The client is one more argument, after the event's own.
  template <Event E>
  static constexpr auto kClientFormat = [] {
    constexpr std::string_view kSuffix = " for {}";
    std::array<char, E::kInfo.format.size() + kSuffix.size()> format{};
    kSuffix.copy(&format[E::kInfo.format.copy(format.data(), format.size())], kSuffix.size());
    return format;
  }();

  template <Event E>
  static inline constinit compact::Site client_site_of{
      .file = "events.toml",
      .format = {kClientFormat<E>.data(), kClientFormat<E>.size()},
      .name = E::kInfo.name,
      .field_names = kFieldNames<E>};

  template <Event E>
  [[gnu::always_inline]] static compact::Site& site_for(const E& /*event*/) noexcept {
    return site_of<E>;
  }
  // Each probe has a source of its own, so that a dump names the probe without needing
  // probes/list.h.
  static compact::Site& site_for(const events::ProbeFired& event) noexcept;

  compact::Options options_;

 private:
  std::optional<ScratchFolder> folder_;  // For the flight file, if the caller names no folder.
  std::uint32_t slice_bytes_ = 0;        // 0 unless the allocator is to be timed.
};

template <compact::Policy kPolicy>
class BasicCompactTracer : public CompactTracerBase {
  using Module = compact::BasicModule<kPolicy>;

 public:
  // A trace survives a crash only with backing=file, or a crash_folder.
  static constexpr TracerPromises kPromises{
      .bounded_memory = true,
      .keeps_newest = true,
      .shares_budget = !kPolicy.rings,
      .counts_aged_out = true,
      .binary_strings = true,
      .clients = true,
      .reads_while_running = true,
      .signal_safe = true,
      .fork_safe = true,
      .thread_exit_safe = true,
      .survives_unloading = true,
      .survives_crash = true,
      .clock_resolution_ns = kPolicy.coarse ? compact::kCoarsePeriodNs : 1,
      .long_strings = true,
      .batches = true,
      .keeps_blocked_threads = true,
      .saves_triggers = true};

  class Writer {
   public:
    void switch_task(TaskId task) noexcept { compact::set_task(task); }

    template <Event E>
    [[gnu::always_inline]] void emit(const E& event) noexcept {
      emit_for_task(*module_, event);
    }

    template <Event E>
    [[gnu::always_inline]] void emit_on_cpu(const E& event) noexcept {
      emit_to(module_->on_cpu(), event);
    }

    template <Event E>
    void emit_for_client(std::uint32_t client, const E& event) noexcept {
      if (!module_->enabled()) return;
      event.apply([client](const auto&... fields) {
        if (client < compact::kUnnumberedClient) [[likely]] {
          module_->emit(client_site_of<E>, fields..., static_cast<compact::ClientId>(client));
        } else {
          module_->emit(client_site_of<E>, fields..., unnumbered_client(client));
        }
      });
    }

    class Batch {
     public:
      explicit Batch(Module& module) noexcept : of_task_(module), of_cpu_(module) {}

      template <Event E>
      [[gnu::always_inline]] void emit(const E& event) noexcept {
        if constexpr (std::same_as<E, events::ScopeEntry> || std::same_as<E, events::ScopeReturn>)
          of_task_.flush();
        emit_for_task(of_task_, event);
      }
      [[gnu::always_inline]] void emit_on_cpu(const Event auto& event) noexcept {
        emit_to(of_cpu_, event);
      }

     private:
      typename Module::template Batch<compact::Role::kTask> of_task_;
      typename Module::template Batch<compact::Role::kCpu> of_cpu_;
    };

    Batch batch() noexcept { return Batch(*module_); }

   private:
    template <Event E>
    [[gnu::always_inline]] static void emit_for_task(auto& target, const E& event) noexcept {
      if constexpr (std::same_as<E, events::ScopeEntry>) {
        if (module_->enabled()) module_->enter(site_of<E>, event.name);
      } else if constexpr (std::same_as<E, events::ScopeReturn>) {
        if (module_->enabled()) module_->leave(site_of<E>, event.name);
      } else {
        emit_to(target, event);
      }
    }

    template <Event E>
    [[gnu::always_inline]] static void emit_to(auto&& target, const E& event) noexcept {
      if (!target.enabled()) return;
      event.apply([&](const auto&... fields)
                      __attribute__((always_inline)) { target.emit(site_for(event), fields...); });
    }
  };

  explicit BasicCompactTracer(const TracerConfig& config, bool recode = false)
      : CompactTracerBase(config) {
    options_.recode = recode;
    if (module_) throw std::logic_error("a process has one tracer at a time");
    module_.emplace(options_);
  }
  BasicCompactTracer(const BasicCompactTracer&) = delete;
  ~BasicCompactTracer() { module_.reset(); }

  [[gnu::always_inline]] static std::uint64_t read_clock() noexcept { return Module::read_clock(); }

  Writer attach_thread() {
    compact::attach_thread();
    return {};
  }

  std::uint32_t add_client(std::string_view name) { return contract_id(module_->client(name)); }

  TraceTotals read_back(TraceVisitor visit) { return read_module(*module_, visit); }

  void read_threads(FunctionRef<void(const TraceThread&)> visit) {
    read_module_threads(*module_, visit);
  }

  bool trigger() noexcept { return module_->trigger("a call"); }

  void write_dump(const std::string& path) const { dump_module(*module_, path); }

  const compact::ModuleBase& module() const noexcept { return *module_; }

 private:
  // Static, as a program's own modules usually are.
  static inline constinit std::optional<Module> module_;
};

struct CompactTracer : BasicCompactTracer<compact::Policy{}> {
  static constexpr std::string_view kSummary =
      "binary events with 4-byte headers, in pages recycled oldest first";
  using BasicCompactTracer::BasicCompactTracer;
};

struct CompactRecodedTracer : BasicCompactTracer<compact::Policy{}> {
  static constexpr std::string_view kSummary = "compact, with full pages recoded to take less room";
  explicit CompactRecodedTracer(const TracerConfig& config) : BasicCompactTracer(config, true) {}
};

struct CompactCoarseTracer : BasicCompactTracer<compact::Policy{.coarse = true}> {
  static constexpr std::string_view kSummary = "compact, with time from a 4 ms ticker thread";
  using BasicCompactTracer::BasicCompactTracer;
};

struct CompactNonTemporalTracer : BasicCompactTracer<compact::Policy{.non_temporal = true}> {
  static constexpr std::string_view kSummary = "compact, with stores that bypass the caches";
  static constexpr bool kNonTemporalStores = true;
  using BasicCompactTracer::BasicCompactTracer;
};

struct CompactCoarseNonTemporalTracer
    : BasicCompactTracer<compact::Policy{.coarse = true, .non_temporal = true}> {
  static constexpr std::string_view kSummary = "compact-coarse, with stores that bypass the caches";
  static constexpr bool kNonTemporalStores = true;
  using BasicCompactTracer::BasicCompactTracer;
};

struct CompactTlvTracer : BasicCompactTracer<compact::Policy{.layout = compact::Layout::kTlv}> {
  static constexpr std::string_view kSummary =
      "compact, with the 12-byte headers and 8-byte alignment of Ceph's BLOG";
  using BasicCompactTracer::BasicCompactTracer;
};

}  // namespace tare
