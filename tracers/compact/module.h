// A module and its two fast paths, which have no lock, no atomic read-modify-write and no fence.
//
// Invariant: the bytes of a page below its commit hold only whole records. Each path writes its
// record past the commit and then stores the commit, so neither a dump nor a crash sees part of
// one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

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
    emit_as<Role::kTask>(site, args...);
  }

  // Like emit(), for the entry and the return of a scope.
  template <class... Args>
  [[gnu::always_inline]] void enter(Site& site, const Args&... args) noexcept {
    emit_as<Role::kEntry>(site, args...);
  }
  template <class... Args>
  [[gnu::always_inline]] void leave(Site& site, const Args&... args) noexcept {
    emit_as<Role::kReturn>(site, args...);
  }

  // Events that share one reading of the clock, and one commit. The first is recorded as usual. The
  // rest are gathered here, marked as having the time of the event before, and recorded when the
  // batch is full or ends. A crash before that loses them, so TARE_TRACE_EACH leaves a program no
  // room to do anything else.
  template <Role kRole>
  class Batch {
   public:
    explicit Batch(BasicModule& module) noexcept : module_(module) {}
    Batch(const Batch&) = delete;
    [[gnu::always_inline]] ~Batch() { flush(); }

    bool enabled(Level level = Level::kNone) const noexcept { return module_.enabled(level); }

    template <class... Args>
    [[gnu::always_inline]] void emit(Site& site, const Args&... args) noexcept {
      if (((if_unnumbered(args) == nullptr) && ...) && gather(site, to_field(args)...)) [[likely]]
        return;
      flush();
      if constexpr (kRole == Role::kCpu) start_ticks_ = read_clock();
      module_.emit_as<kRole>(site, args...);
      gathered_ = 0;
    }

    [[gnu::always_inline]] void flush() noexcept {
      const std::uint32_t gathered = std::exchange(gathered_, kClosed);
      if (events_of(gathered) == 0) return;
      module_.append_batch(kRole, {records_.data(), bytes_of(gathered)}, events_of(gathered),
                           start_ticks_);
    }

   private:
    static constexpr std::size_t kRoom = 1024;
    static constexpr std::uint32_t kClosed = kRoom + 1;

    template <class... Fields>
    [[gnu::always_inline]] bool gather(Site& site, Fields... fields) noexcept {
      using Encoder = Encoding<kPolicy.layout, Fields...>;
      const std::uint32_t gathered = gathered_;
      const std::size_t size = Encoder::record_bytes(fields...);
      const std::uint32_t bound = bound_of(*module_.tables_, site);
      if (Encoder::has_long_string(fields...) || bytes_of(gathered) + size > kRoom || bound == 0)
        return false;
      std::byte* const record = &records_[bytes_of(gathered)];
      if constexpr (kGeometry.alignment > 1)
        put<std::uint64_t>(record + size - 8, 0);  // The padding.
      Encoder::put_record(record, bound - kBoundBias, kGeometry.batch_value(), fields...);
      gathered_ = gathered + kOneEvent + size;
      return true;
    }

    BasicModule& module_;
    std::uint64_t start_ticks_ = 0;
    std::uint32_t gathered_ = kClosed;  // In the form of PageHeader::commit.
    std::array<std::byte, kRoom + kRseqPieceBytes> records_;
  };

  Batch<Role::kTask> batch() noexcept { return Batch<Role::kTask>(*this); }

  struct OnCpu {
    BasicModule& module;

    bool enabled(Level level = Level::kNone) const noexcept { return module.enabled(level); }
    template <class... Args>
    [[gnu::always_inline]] void emit(Site& site, const Args&... args) const noexcept {
      module.emit_as<Role::kCpu>(site, args...);
    }
    Batch<Role::kCpu> batch() const noexcept { return Batch<Role::kCpu>(module); }
  };

  // Give this to TARE_TRACE for an event that belongs to the CPU, whatever task is on it.
  OnCpu on_cpu() noexcept { return {*this}; }

 private:
  static constexpr Geometry kGeometry = geometry_of(kPolicy.layout);
  static constexpr std::size_t kHeaderBytes = kGeometry.header_bytes;
  static constexpr std::uint32_t kBoundBias = kGeometry.bound_bias();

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

  template <Role kRole, class... Args>
  [[gnu::always_inline]] void emit_as(Site& site, const Args&... args) noexcept {
    if constexpr ((std::same_as<Args, Client> || ...)) {
      if (((if_unnumbered(args) != nullptr) || ...)) [[unlikely]] {
        return emit_with_names<FieldOf<Args>...>(kRole, site, if_unnumbered(args)...,
                                                 to_field(args)...);
      }
    }
    emit_fields<kRole>(site, to_field(args)...);
  }

  template <Role kRole, class... Fields>
  [[gnu::always_inline]] void emit_fields(Site& site, Fields... fields) noexcept {
    if (Encoding<kPolicy.layout, Fields...>::has_long_string(fields...)) [[unlikely]] {
      emit_slowly(kRole, site, fields...);
    } else if constexpr (kRole == Role::kCpu) {
      emit_for_cpu(site, fields...);
    } else {
      emit_for_task<kRole>(site, fields...);
    }
  }

  template <class Field>
  using ClientIn = const Client*;

  template <class... Fields>
  [[gnu::noinline]] void emit_with_names(Role role, Site& site, ClientIn<Fields>... clients,
                                         Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    append_loose(role, site, Signature<Fields...>::kTypes, std::array{Encoder::loosened(fields)...},
                 std::array{clients...});
  }

  template <Role kRole, class... Fields>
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
      Page* page = load_relaxed(lane.page);
      const std::uint32_t commit = page->commit;
      const std::size_t size = Encoder::record_bytes(fields...);
      if (bytes_of(commit) <= kPageBytes - size) [[likely]] {
        std::byte* const record = guess_record(page->at(bytes_of(commit)), size);
        page =
            reinterpret_cast<Page*>(record - reinterpret_cast<std::uintptr_t>(record) % kPageBytes);
        // The payload goes first, which frees the arguments' registers for the rest.
        if constexpr (!kPolicy.non_temporal) Encoder::put_payload(record + kHeaderBytes, fields...);
        const std::uint64_t clock = read_clock();
        const std::uint64_t last = page->last_ticks[0];
        const std::uint64_t ticks = not_before(clock, last);
        const std::uint32_t bound = bound_of(*tables, site);
        const std::span payload(record + kHeaderBytes, Encoder::payload_bytes(fields...));
        if (ticks - last < bound) [[likely]] {
          const std::uint32_t code = bound - kBoundBias;
          if constexpr (kPolicy.non_temporal) {
            typename Encoder::Words words;
            Encoder::stage(words, code, ticks - last, fields...);
            stream(record, words.data(), size);
          } else {
            put_header<kPolicy.layout>(record, code, ticks - last, payload.size());
          }
          store_relaxed(page->last_ticks[0], ticks);
          store_release(page->commit, commit + kOneEvent + size);  // The commit point.
          if (kRole != Role::kTask && lane.note != nullptr) {
            kRole == Role::kEntry ? push_frame(*lane.note, *page, code, payload)
                                  : pop_frame(*lane.note);
          }
          store_release(lane.gate, stint);
          return;
        }
        if constexpr (!kPolicy.non_temporal) {
          return append_again(kRole, lane, site, Signature<Fields...>::kTypes, payload);
        }
      }
      store_release(lane.gate, stint);
    }
    emit_slowly(kRole, site, fields...);
  }

  template <class... Fields>
  [[gnu::always_inline]] void emit_for_cpu(Site& site, Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    constexpr bool kPacked = kPolicy.layout != Layout::kTlv;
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
    append(Role::kCpu, site, Signature<Fields...>::kTypes, payload);
  }

  template <class... Fields>
  [[gnu::noinline]] void emit_slowly(Role role, Site& site, Fields... fields) noexcept {
    using Encoder = Encoding<kPolicy.layout, Fields...>;
    constexpr auto& kTypes = Signature<Fields...>::kTypes;
    if constexpr (!Encoder::kFixedSize) {
      if (Encoder::has_long_string(fields...)) {
        return append_loose(role, site, kTypes, std::array{Encoder::loosened(fields)...});
      }
    }
    std::array<std::byte, Encoder::kMostPayload> payload;
    Encoder::put_payload(payload.data(), fields...);
    append(role, site, kTypes, {payload.data(), Encoder::payload_bytes(fields...)});
  }
};

using Module = BasicModule<Policy{}>;
using CoarseModule = BasicModule<Policy{.coarse = true}>;

}  // namespace tare::compact

// Records an event for each `item` of `items`, all with one reading of the clock. The rest is as
// for TARE_TRACE, and may name `item`.
#define TARE_TRACE_EACH(module, item, items, ...)                          \
  do {                                                                     \
    auto tare_batch_ = (module).batch();                                   \
    if (!tare_batch_.enabled()) break;                                     \
    for (const auto& item : (items)) TARE_TRACE(tare_batch_, __VA_ARGS__); \
  } while (false)
