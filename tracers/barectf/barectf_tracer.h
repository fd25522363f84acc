// barectf's generated tracer as a flight recorder. docs/benchmarks.md lists its settings.
//
// Why it makes no promise for these checks:
//   embedded_nul        barectf takes only C strings.
//   signal_in_event     A stream cannot be re-entered, and the packet pool has a lock.
//   oldest_go_first     Only a stream's own thread can close its packet, so an idle one keeps it.
//   aged_out_is_exact   barectf does not count the events in a packet.
//   read_during_event, reads_under_load, fork_in_event
//                       This adapter reads open packets in place, and barectf does not mark where
//                       the last whole record ends.
#pragma once

#include <optional>

#include "tare/tracer.h"
#include "tracers/barectf/decode.h"
#include "tracers/barectf/stream.h"

namespace tare {

template <bool kCoarse>
class BasicBarectfTracer {
 public:
  static constexpr std::string_view kSummary =
      kCoarse ? "barectf " TARE_BARECTF_VERSION ": generated CTF, with the coarse clock"
              : "barectf " TARE_BARECTF_VERSION ": generated CTF, in recycled packets";
  static constexpr TracerPromises kPromises{.bounded_memory = true,
                                            .keeps_newest = true,
                                            .thread_exit_safe = true,
                                            .survives_unloading = true,
                                            .clock_resolution_ns = kCoarse ? Ticker::kPeriodNs : 1,
                                            .batches = true};
  using Writer = barectf::Stream<kCoarse>;

  explicit BasicBarectfTracer(const TracerConfig& config) : pool_(config.budget_bytes) {
    if (kCoarse) ticker_.emplace();
  }

  static std::uint64_t read_clock() noexcept { return Writer::read_clock(); }
  Writer attach_thread() { return Writer(pool_); }
  TraceTotals read_back(TraceVisitor visit) {
    return barectf::decode(pool_, kCoarse, scale_, visit);
  }

 private:
  barectf::PacketPool pool_;
  TickScale scale_;
  std::optional<Ticker> ticker_;
};

using BarectfTracer = BasicBarectfTracer<false>;
using BarectfCoarseTracer = BasicBarectfTracer<true>;

}  // namespace tare
