#pragma once

#include <cstdint>

namespace tare {

// The finaliser of SplitMix64: a bijection in which every input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t value) noexcept {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// Adds a value to a checksum that depends on order.
constexpr std::uint64_t fold(std::uint64_t checksum, std::uint64_t value) noexcept {
  const std::uint64_t product = (checksum ^ value) * 0x9e3779b97f4a7c15 + 1;
  return product ^ (product >> 32);
}

// SplitMix64. Unlike <random>'s distributions it gives the same numbers in every library and is
// a few lines in any language, so ports of a workload can reach the same checksum.
class Random {
 public:
  // Streams of one seed are independent: give each task its own.
  constexpr explicit Random(std::uint64_t seed, std::uint64_t stream = 0) noexcept
      : state_(mix(seed) + mix(~stream)) {}

  constexpr std::uint64_t next() noexcept { return mix(state_ += 0x9e3779b97f4a7c15); }

  // A number in [0, bound).
  constexpr std::uint32_t below(std::uint32_t bound) noexcept {
    return static_cast<std::uint32_t>(((next() >> 32) * bound) >> 32);
  }

 private:
  std::uint64_t state_;
};

}  // namespace tare
