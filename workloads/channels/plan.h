// Who sends what to whom in `channels`. Ten fibers make a team of three pipelines and a sink:
//
//   source -0-> relay -8-> relay -0->
//   source -0-> relay -8-> relay -1->  sink (select, with a timeout)
//   source -0-> relay -8-> relay -8->
//
// The numbers are the channels' capacities. Fibers left over lengthen the first pipelines.
#pragma once

#include <cstdint>

namespace tare::channels {

inline constexpr std::uint32_t kFibersPerTeam = 10;
inline constexpr std::uint32_t kPipelinesPerTeam = 3;

enum Phase : std::uint8_t { kWarmUp, kTimed, kPhases };

class Plan {
 public:
  Plan(std::uint64_t seed, std::uint32_t fibers, std::uint32_t messages) noexcept;

  std::uint64_t seed() const noexcept { return seed_; }
  std::uint32_t fibers() const noexcept { return fibers_; }
  std::uint32_t teams() const noexcept { return fibers_ / kFibersPerTeam; }
  std::uint32_t pipelines() const noexcept { return teams() * kPipelinesPerTeam; }

  // How many fibers send in a pipeline: its source and its relays. Each has a channel to send on.
  std::uint32_t stages(std::uint32_t pipeline) const noexcept;
  std::uint32_t capacity(std::uint32_t pipeline, std::uint32_t stage) const noexcept;

  // How many messages a pipeline carries in a phase.
  std::uint32_t messages(std::uint32_t pipeline, Phase phase) const noexcept;
  // The number of a pipeline's index-th message, counting through both phases.
  std::uint32_t number(std::uint32_t pipeline, std::uint32_t index) const noexcept {
    return index * pipelines() + pipeline;
  }

  std::uint64_t timed_messages() const noexcept { return messages_; }
  std::uint64_t timed_sends() const noexcept;
  // The live size when every buffer is full and every fiber holds a message.
  std::uint64_t most_live_bytes() const noexcept;
  // Folds each pipeline's message digests in order, and sums over the pipelines. It uses no fibers
  // and no heap.
  std::uint64_t expected_checksum() const noexcept;

 private:
  std::uint64_t seed_;
  std::uint32_t fibers_;
  std::uint32_t messages_;
};

}  // namespace tare::channels
