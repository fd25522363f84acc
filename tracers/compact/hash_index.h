// A hash table that gives each added value a number. Zeroed memory is an empty index, and only the
// part in use is touched. It takes no lock and allocates nothing, so any thread or signal handler
// may use it.
#pragma once

#include <array>
#include <cstdint>

#include "tracers/compact/shared_word.h"

namespace tare::compact {

// Numbers run from 1 to below kLimit, and 0 is none.
template <std::size_t kLimit>
class HashIndex {
 public:
  // The number of an entry with this hash whose value passes matches(value); 0 if there is none.
  std::uint32_t find(std::uint64_t hash, const auto& matches) const noexcept {
    std::uint32_t number = load_acquire(heads_[hash % heads_.size()]);
    while (number != 0 && !(nodes_[number].hash == hash && matches(nodes_[number].value))) {
      number = nodes_[number].next;
    }
    return number;
  }

  // Adds an entry and returns its number, or 0 if no number is left.
  std::uint32_t add(std::uint64_t hash, std::uint32_t value) noexcept {
    if (load_relaxed(count_) >= kLimit) return 0;
    const std::uint32_t number = __atomic_add_fetch(&count_, 1, __ATOMIC_RELAXED);
    if (number >= kLimit) return 0;
    std::uint32_t& head = heads_[hash % heads_.size()];
    do {
      nodes_[number] = {hash, load_acquire(head), value};
    } while (!replace_word(head, nodes_[number].next, number));
    return number;
  }

  std::uint32_t value_of(std::uint32_t number) const noexcept { return nodes_[number].value; }

 private:
  // Never changes once it is in a chain.
  struct Node {
    std::uint64_t hash;
    std::uint32_t next;
    std::uint32_t value;
  };

  std::uint32_t count_;
  std::array<std::uint32_t, 4096> heads_;
  std::array<Node, kLimit> nodes_;
};

}  // namespace tare::compact
