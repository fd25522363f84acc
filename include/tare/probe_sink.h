// The probe sink contract. A sink is chosen at run time, and attached for the timed region.
#pragma once

#include <concepts>
#include <string_view>

#include "runtime/base/settings.h"
#include "runtime/probes/probes.h"
#include "tare/metrics.h"

namespace tare {

// A sink with no on_probe is not attached, and leaves the probes idle. Otherwise:
//
//   void on_probe(const ProbeHit& hit) noexcept;
//
// is called on the thread that hit the probe, by several at once and perhaps while the world is
// stopped. It must not touch the collected heap, nor wait for a mutator.
template <class S>
concept ProbeSink = std::constructible_from<S, const Settings&> && requires {
  { S::kSummary } -> std::convertible_to<std::string_view>;
};

template <class S>
concept ListeningProbeSink =
    ProbeSink<S> && requires(S sink, const ProbeHit hit) { sink.on_probe(hit); };

}  // namespace tare
