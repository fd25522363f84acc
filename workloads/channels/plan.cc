#include "workloads/channels/plan.h"

#include <algorithm>
#include <array>

#include "workloads/channels/message.h"
#include "workloads/support/churn.h"

namespace tare::channels {
namespace {

constexpr std::uint32_t kBuffered = 8;
constexpr std::array<std::uint32_t, kPipelinesPerTeam> kSinkCapacities{0, 1, kBuffered};

}  // namespace

Plan::Plan(std::uint64_t seed, std::uint32_t fibers, std::uint32_t messages) noexcept
    : seed_(seed), fibers_(fibers), messages_(messages) {}

std::uint32_t Plan::stages(std::uint32_t pipeline) const noexcept {
  return share_of(fibers_ - teams(), pipelines(), pipeline);
}

std::uint32_t Plan::capacity(std::uint32_t pipeline, std::uint32_t stage) const noexcept {
  if (stage + 1 == stages(pipeline)) return kSinkCapacities[pipeline % kPipelinesPerTeam];
  return stage % 2 == 0 ? 0 : kBuffered;
}

std::uint32_t Plan::messages(std::uint32_t pipeline, Phase phase) const noexcept {
  // Enough to touch every stack, and to take a heap of this live size through a cycle.
  if (phase == kWarmUp) return std::max(1U, messages_ / pipelines() / 4);
  return share_of(messages_, pipelines(), pipeline);
}

std::uint64_t Plan::timed_sends() const noexcept {
  std::uint64_t sends = 0;
  for (std::uint32_t pipeline = 0; pipeline < pipelines(); ++pipeline) {
    sends += std::uint64_t{messages(pipeline, kTimed)} * stages(pipeline);
  }
  return sends;
}

std::uint64_t Plan::most_live_bytes() const noexcept {
  constexpr std::uint64_t kMeanPayloadBytes = kWordBytes + (1 + kMostPayloadWords) * kWordBytes / 2;
  std::uint64_t bytes = 0;
  for (std::uint32_t pipeline = 0; pipeline < pipelines(); ++pipeline) {
    for (std::uint32_t stage = 0; stage < stages(pipeline); ++stage) {
      const std::uint64_t buffered = capacity(pipeline, stage);
      if (buffered != 0) bytes += (1 + buffered) * kWordBytes;
      bytes += (buffered + 1) * (kMeanPayloadBytes + (stage + 1) * sizeof(Message));
    }
  }
  return bytes + teams() * (kMeanPayloadBytes + stages(0) * sizeof(Message));
}

std::uint64_t Plan::expected_checksum() const noexcept {
  std::uint64_t checksum = 0;
  for (std::uint32_t pipeline = 0; pipeline < pipelines(); ++pipeline) {
    const std::uint32_t count = messages(pipeline, kWarmUp) + messages(pipeline, kTimed);
    const std::uint32_t wrappings = stages(pipeline);
    std::uint64_t in_order = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      const std::uint64_t first = first_value(seed_, number(pipeline, index));
      std::uint64_t digest = 0;
      for (std::uint32_t word = 0; word < payload_words(first); ++word) digest += first + word;
      std::uint64_t value = first;
      for (std::uint32_t stage = 0; stage < wrappings; ++stage, value = relayed(value)) {
        digest += value;
      }
      in_order = fold(in_order, digest);
    }
    checksum += in_order;
  }
  return checksum;
}

}  // namespace tare::channels
