// What the collectors' tests share.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>

#include "runtime/base/units.h"
#include "tare/roots.h"

namespace tare::testing {

// Sanitizers are slow, so their tests are smaller.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

struct Link {
  Ptr<Link> next;
  std::uint64_t value;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Link, next)}); }
};

// A world and a collector, which is a verifying one unless `settings` say otherwise.
template <Collector C>
struct TestHeap {
  using Values = std::vector<std::pair<const char*, const char*>>;

  explicit TestHeap(const CollectorConfig& config = {.cpus = 2}, const Values& settings = {})
      : collector(world, with_settings(config, settings)) {}

  static CollectorConfig with_settings(CollectorConfig config, const Values& settings) {
    config.settings = Settings(C::parameters());
    if (config.settings.has("verify")) config.settings.set("verify", "on");
    for (const auto& [name, value] : settings) config.settings.set(name, value);
    return config;
  }

  double metric(std::string_view name) const {
    std::vector<Metric> metrics;
    collector.report(metrics);
    for (const Metric& found : metrics) {
      if (found.name == name) return found.value.value_or(-1);
    }
    ADD_FAILURE() << "no metric " << name;
    return -1;
  }

  World world;
  C collector;
};

// A TestHeap with the calling thread attached.
template <Collector C>
struct AttachedHeap : TestHeap<C>, ThreadHeap<C> {
  using TestHeap<C>::world;
  using TestHeap<C>::collector;

  explicit AttachedHeap(const CollectorConfig& config = {.cpus = 2},
                        const typename TestHeap<C>::Values& settings = {})
      : TestHeap<C>(config, settings), ThreadHeap<C>(world, collector) {}
};

// Calls `wait` in a blocking region, so that other threads can collect meanwhile.
void while_blocked(MutatorThread& thread, auto wait) {
  const BlockingRegion waiting(thread);
  wait();
}

template <Collector C>
Link* make_link(Heap<C>& heap, std::uint64_t value) {
  Link* link = make<Link>(heap);
  link->value = value;
  return link;
}

// Puts links with the values 1 to `count` in front of `list`.
template <Collector C>
void prepend_links(Heap<C>& heap, Root<Link>& list, std::uint64_t count) {
  for (std::uint64_t value = 1; value <= count; ++value) {
    Link* link = make_link(heap, value);
    heap.store(link, link->next, list.get());
    list.set(link);
  }
}

template <Collector C>
std::uint64_t sum_of_links(Heap<C>& heap, Link* link) {
  std::uint64_t sum = 0;
  for (; link != nullptr; link = heap.load(link->next)) sum += link->value;
  return sum;
}

}  // namespace tare::testing
