// Lock-free stacks of pages. A thread that is preempted or signalled during an operation delays no
// other.
#pragma once

#include <cstdint>

#include "tracers/compact/shared_word.h"

namespace tare::compact {

// What the pool keeps for each page, stored apart from the page so as not to touch cold memory.
// Pages are numbered from 1, and 0 is none.
struct PageLink {
  std::uint64_t ticks = 0;  // The page's age for recycling.
  std::uint32_t next = 0;
};

// A linked list of pages that one thread owns.
struct PageChain {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

class PageStack {
 public:
  bool empty() const noexcept { return top_of(load_relaxed(word_)) == 0; }

  void push(PageLink* links, PageChain chain) noexcept {
    std::uint64_t word = 0;
    do {
      word = load_relaxed(word_);
      store_relaxed(links[chain.last].next, top_of(word));
    } while (!replace_word(word_, word, with_top(word, chain.first)));
  }

  // Takes up to `count` pages, as a chain that ends in 0.
  PageChain pop(PageLink* links, std::uint32_t count) noexcept {
    for (;;) {
      const std::uint64_t word = load_acquire(word_);
      PageChain chain{.first = top_of(word)};
      if (chain.first == 0) return chain;
      // If another thread takes these pages first, the links may lead anywhere, but then the
      // compare-and-swap fails.
      std::uint32_t rest = chain.first;
      for (std::uint32_t taken = 0; taken < count && rest != 0; ++taken) {
        chain.last = rest;
        rest = load_relaxed(links[rest].next);
      }
      if (!replace_word(word_, word, with_top(word, rest))) continue;
      store_relaxed(links[chain.last].next, 0);
      return chain;
    }
  }

  // Takes every page, and returns the number of the first.
  std::uint32_t pop_all() noexcept {
    for (;;) {
      const std::uint64_t word = load_relaxed(word_);
      if (top_of(word) == 0 || replace_word(word_, word, with_top(word, 0))) return top_of(word);
    }
  }

 private:
  static std::uint32_t top_of(std::uint64_t word) noexcept {
    return static_cast<std::uint32_t>(word);
  }
  static std::uint64_t with_top(std::uint64_t word, std::uint32_t top) noexcept {
    return ((word >> 32) + 1) << 32 | top;
  }

  std::uint64_t word_ = 0;  // A count of changes << 32 | the top page. The count prevents ABA.
};

}  // namespace tare::compact
