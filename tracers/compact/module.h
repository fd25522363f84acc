// A module and its two fast paths, which have no lock, no atomic read-modify-write and no fence.
//
// Invariant: the bytes of a page below its commit hold only whole records. Each path writes its
// record past the commit and then stores the commit, so neither a dump nor a crash sees a part.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tracers/compact/clocks.h"
#include "tracers/compact/encoding.h"
#include "tracers/compact/module_base.h"
#include "tracers/compact/rseq.h"
#include "tracers/compact/threads.h"

namespace tare::compact {

template <Policy kPolicy>
class BasicModule : public ModuleBase {
 public:
  // Throws UsageError.
  explicit BasicModule(const Options& options) : ModuleBase(options, kPolicy) {}

  [[gnu::always_inline]] static std::uint64_t read_clock() noexcept {
    return kPolicy.coarse ? load_relaxed(coarse_clock.ticks) : read_ticks();
  }

  // For TARE_TRACE, which has checked the format and the switch.
  template <class... Args>
  [[gnu::always_inline]] void emit(Site& site, const Args&... args) noexcept {
    emit_for_task(site, to_field(args)...);
  }

  struct OnCpu {
    BasicModule& module;

    bool enabled() const noexcept { return module.enabled(); }
    template <class... Args>
    [[gnu::always_inline]] void emit(Site& site, const Args&... args) const noexcept {
      module.emit_for_cpu(site, to_field(args)...);
    }
  };

  // Give this to TARE_TRACE for an event that belongs to the CPU, whatever task is on it.
  OnCpu on_cpu() noexcept { return {*this}; }

 private:
  static constexpr std::uint64_t kDeltaLimit = geometry_of(kPolicy.layout).value_limit;

  // The coarse clock may be behind a time that a slow path wrote. Should the fine one ever be, the
  // delta wraps round, and the slow path deals with it.
  [[gnu::always_inline]] static std::uint64_t not_before(std::uint64_t ticks,
                                                         std::uint64_t last) noexcept {
    return kPolicy.coarse ? std::max(ticks, last) : ticks;
  }

  [[gnu::always_inline]] std::uint32_t code_of(const Site& site) const noexcept {
    return load_acquire(tables_->sites[load_relaxed(site.serial)].direct);
  }

  template <class... Fields>
  [[gnu::always_inline]] void emit_for_task(Site& site, Fields... fields) noexcept {
    using Record = Encoding<kPolicy.layout, Fields...>;
    const std::uint64_t ticket = current_ticket();
    auto& lane = *reinterpret_cast<ThreadLane*>(reinterpret_cast<std::byte*>(tables_) +
                                                lanes_offset_of(ticket));
    const std::uint32_t code = code_of(site);
    if (load_relaxed(lane.gate) == ticket && code != 0) [[likely]] {
      store_relaxed(lane.gate, kBusyGate);
      compiler_fence();  // page_sweep.cc supplies the processor's.
      const std::uint64_t clock = read_clock();
      Page* const page = load_relaxed(lane.page);
      const std::uint32_t commit = load_relaxed(page->commit);
      const std::uint64_t last = load_relaxed(page->last_ticks[0]);
      const std::uint64_t ticks = not_before(clock, last);
      const std::size_t size = Record::record_bytes(fields...);
      if (bytes_of(commit) <= kPageBytes - size && ticks - last < kDeltaLimit) [[likely]] {
        if constexpr (kPolicy.non_temporal) {
          typename Record::Words words;
          Record::stage(words, code, ticks - last, fields...);
          stream(page->at(bytes_of(commit)), words.data(), size);
        } else {
          Record::put_record(page->at(bytes_of(commit)), code, ticks - last, fields...);
        }
        store_relaxed(page->last_ticks[0], ticks);
        store_release(page->commit, commit + kOneEvent + size);  // The commit point.
        store_release(lane.gate, ticket);
        return;
      }
      store_release(lane.gate, ticket);
    }
    emit_slowly(Context::kTask, site, fields...);
  }

  template <class... Fields>
  [[gnu::always_inline]] void emit_for_cpu(Site& site, Fields... fields) noexcept {
    using Record = Encoding<kPolicy.layout, Fields...>;
    const std::uint64_t clock = read_clock();
    const std::uint32_t code = code_of(site);
    const std::ptrdiff_t area = rseq_area_;
    CpuView view{.cpu = rseq_cpu(area)};
    if (view.cpu < rseq_cpus_ && code != 0) [[likely]] {
      view.lane = &tables_->cpus[view.cpu];
      view.word = load_acquire(view.lane->word);
      if (const auto number = static_cast<std::uint32_t>(view.word); number != 0) [[likely]] {
        view.page = pages_ + number - 1;
        view.commit = load_acquire(view.page->commit);
        const std::uint64_t last = load_relaxed(view.page->last_ticks[events_of(view.commit) % 2]);
        const std::uint64_t ticks = not_before(clock, last);
        const std::size_t size = Record::record_bytes(fields...);
        if (bytes_of(view.commit) <= kPageBytes - kRseqOvershoot - size &&
            ticks - last < kDeltaLimit) [[likely]] {
          typename Record::Words words;
          Record::stage(words, code, ticks - last, fields...);
          constexpr std::size_t kWords = Record::kFixedSize ? sizeof words / 8 : 0;
          if (rseq_append<kWords>(area, view, words.data(), size, ticks)) [[likely]]
            return;
        }
      }
    }
    emit_slowly(Context::kCpu, site, fields...);
  }

  template <class... Fields>
  [[gnu::noinline]] void emit_slowly(Context context, Site& site, Fields... fields) noexcept {
    using Record = Encoding<kPolicy.layout, Fields...>;
    std::array<std::byte, Record::kMostPayload> payload;
    Record::put_payload(payload.data(), fields...);
    append(context, site, Signature<Fields...>::kTypes,
           {payload.data(), Record::payload_bytes(fields...)});
  }
};

using Module = BasicModule<Policy{}>;
using CoarseModule = BasicModule<Policy{.coarse = true}>;

}  // namespace tare::compact
