// A module and its two fast paths, which have no lock, no atomic read-modify-write and no fence.
//
// Invariant: the bytes of a page below its commit hold only whole records. Each path writes its
// record past the commit and then stores the commit, so neither a dump nor a crash sees part of
// one.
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

  // Called by TARE_TRACE, which has checked the format and that the module is enabled.
  template <class... Args>
  [[gnu::always_inline]] void emit(Site& site, const Args&... args) noexcept {
    if (!emitted_with_names(Context::kTask, site, args...)) emit_for_task(site, to_field(args)...);
  }

  struct OnCpu {
    BasicModule& module;

    bool enabled() const noexcept { return module.enabled(); }
    template <class... Args>
    [[gnu::always_inline]] void emit(Site& site, const Args&... args) const noexcept {
      if (module.emitted_with_names(Context::kCpu, site, args...)) return;
      module.emit_for_cpu(site, to_field(args)...);
    }
  };

  // Give this to TARE_TRACE for an event that belongs to the CPU, whatever task is on it.
  OnCpu on_cpu() noexcept { return {*this}; }

 private:
  static constexpr std::size_t kHeaderBytes = geometry_of(kPolicy.layout).header_bytes;
  static constexpr std::uint32_t kBoundBias = geometry_of(kPolicy.layout).bound_bias();

  // The coarse clock may lag a time that a slow path wrote, so it is clamped. If the fine clock
  // ever lags, the delta wraps round, which sends the event down the slow path.
  [[gnu::always_inline]] static std::uint64_t not_before(std::uint64_t ticks,
                                                         std::uint64_t last) noexcept {
    return kPolicy.coarse ? std::max(ticks, last) : ticks;
  }

  [[gnu::always_inline]] static std::uint32_t bound_of(const Tables& tables,
                                                       const Site& site) noexcept {
    return load_acquire(tables.sites[load_relaxed(site.serial)].bound);
  }

  // If a client among the arguments has no number, emits the event with its name and returns true.
  template <class... Args>
  [[gnu::always_inline]] bool emitted_with_names(Context context, Site& site,
                                                 const Args&... args) noexcept {
    if constexpr ((std::same_as<Args, Client> || ...)) {
      if (((if_unnumbered(args) != nullptr) || ...)) [[unlikely]] {
        emit_with_names<FieldOf<Args>...>(context, site, if_unnumbered(args)..., to_field(args)...);
        return true;
      }
    }
    return false;
  }

  template <class Field>
  using ClientIn = const Client*;

  template <class... Fields>
  [[gnu::noinline]] void emit_with_names(Context context, Site& site, ClientIn<Fields>... clients,
                                         Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    constexpr std::size_t kClients = (std::size_t{Fields::kType == Type::kClient} + ...);
    static_assert(Encoder::kMostPayload + kClients <= kMaxPayloadBytes);
    std::array<std::byte, Encoder::kMostPayload + kClients * (1 + kMaxStringBytes)> payload;
    Encoder::put_payload(payload.data(), fields...);
    append_with_names(context, site, Signature<Fields...>::kTypes, payload,
                      Encoder::payload_bytes(fields...), std::array{clients...});
  }

  template <class... Fields>
  [[gnu::always_inline]] void emit_for_task(Site& site, Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    const auto [stint, lanes_offset] = current_ticket();
    Tables* const tables = tables_;
    auto& lane =
        *reinterpret_cast<ThreadLane*>(reinterpret_cast<std::byte*>(tables) + lanes_offset);
    // The plain loads below read words that no other thread writes while this one has the page.
    if (lane.gate == stint) [[likely]] {
      store_relaxed(lane.gate, kBusyGate);
      compiler_fence();  // page_sweep.cc supplies the hardware fence.
      Page* const page = load_relaxed(lane.page);
      const std::uint32_t commit = page->commit;
      const std::size_t size = Encoder::record_bytes(fields...);
      if (bytes_of(commit) <= kPageBytes - size) [[likely]] {
        std::byte* const record = page->at(bytes_of(commit));
        // The payload goes first, which frees the arguments' registers for the rest.
        if constexpr (!kPolicy.non_temporal) Encoder::put_payload(record + kHeaderBytes, fields...);
        const std::uint64_t clock = read_clock();
        const std::uint64_t last = page->last_ticks[0];
        const std::uint64_t ticks = not_before(clock, last);
        const std::uint32_t bound = bound_of(*tables, site);
        if (ticks - last < bound) [[likely]] {
          const std::uint32_t code = bound - kBoundBias;
          if constexpr (kPolicy.non_temporal) {
            typename Encoder::Words words;
            Encoder::stage(words, code, ticks - last, fields...);
            stream(record, words.data(), size);
          } else {
            put_header<kPolicy.layout>(record, code, ticks - last,
                                       Encoder::payload_bytes(fields...));
          }
          store_relaxed(page->last_ticks[0], ticks);
          store_release(page->commit, commit + kOneEvent + size);  // The commit point.
          store_release(lane.gate, stint);
          return;
        }
        if constexpr (!kPolicy.non_temporal) {
          return append_again(lane, site, Signature<Fields...>::kTypes,
                              {record + kHeaderBytes, Encoder::payload_bytes(fields...)});
        }
      }
      store_release(lane.gate, stint);
    }
    emit_slowly(site, fields...);
  }

  template <class... Fields>
  [[gnu::always_inline]] void emit_for_cpu(Site& site, Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    constexpr bool kPacked = kPolicy.layout == Layout::kPacked;
    constexpr bool kInRegisters =
        kPacked && Encoder::kFixedSize && Encoder::kMostPayload <= sizeof(RseqEvent::words);
    constexpr int kWords = kInRegisters ? int{round_up(Encoder::kMostPayload, 8) / 8} : kFromMemory;
    RseqEvent event{.size = Encoder::record_bytes(fields...)};
    std::array<std::byte, kInRegisters ? 0 : sizeof(typename Encoder::Words) + kRseqPieceBytes>
        staged;
    std::span<const std::byte> payload;
    if constexpr (kInRegisters) {
      Encoder::pack(event.words, 0, fields...);
    } else {
      if constexpr (!kPacked) put<std::uint64_t>(&staged[event.size - 8], 0);  // The padding.
      Encoder::put_payload(&staged[kHeaderBytes], fields...);
      payload = {&staged[kHeaderBytes], Encoder::payload_bytes(fields...)};
      event.bytes = &staged[4];
    }
    event.ticks = read_clock();
    const Tables* const tables = tables_;
    event.bound = bound_of(*tables, site);
    if constexpr (!kPacked) {
      put_header<kPolicy.layout>(staged.data(), event.bound - kBoundBias, 0, payload.size());
    }
    if (rseq_emit<kWords, kPacked, kPolicy.coarse>(rseq_area_, tables, page_zero_, event))
        [[likely]] {
      return;
    }
    const auto words = event.words;  // A copy, so that only this path needs them in memory.
    if constexpr (kInRegisters) {
      payload = std::as_bytes(std::span(words)).first(Encoder::kMostPayload);
    }
    append(Context::kCpu, site, Signature<Fields...>::kTypes, payload);
  }

  template <class... Fields>
  [[gnu::noinline]] void emit_slowly(Site& site, Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    std::array<std::byte, Encoder::kMostPayload> payload;
    Encoder::put_payload(payload.data(), fields...);
    append(Context::kTask, site, Signature<Fields...>::kTypes,
           {payload.data(), Encoder::payload_bytes(fields...)});
  }
};

using Module = BasicModule<Policy{}>;
using CoarseModule = BasicModule<Policy{.coarse = true}>;

}  // namespace tare::compact
