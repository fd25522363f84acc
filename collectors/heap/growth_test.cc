// What must not grow with cycles, threads or layouts, and what must fit the machine.

#include <malloc.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <thread>

#include "collectors/heap/machine.h"
#include "collectors/heap/testing.h"
#include "runtime/base/paths.h"

namespace tare::testing {
namespace {

template <class C>
class Growth : public ::testing::Test {};
TYPED_TEST_SUITE(Growth, BothCollectors);

TYPED_TEST(Growth, CyclesTakeNoMoreMemoryOnceTheRecentPausesAreRecorded) {
  AttachedHeap<TypeParam> heap({.cpus = 1}, {{"verify", "off"}});
  Root<Link> kept(heap);
  const auto bytes_after = [&](int cycles) {
    for (int cycle = 0; cycle < cycles; ++cycle) {
      kept.set(make<Link>(heap));
      heap.collect();
    }
    const struct mallinfo2 allocated = mallinfo2();
    return allocated.uordblks + allocated.hblkhd;
  };
  const std::size_t settled_bytes = bytes_after(500);
  EXPECT_LE(bytes_after(3000), settled_bytes + (32 << 10));
  EXPECT_GE(heap.world.pause_count(), 3500U);
  EXPECT_EQ(heap.world.pauses().size(), World::kRecentPauses);
  EXPECT_LT(heap.collector.usage().committed_bytes, kMiB);
}

TYPED_TEST(Growth, ThreadsThatEachAllocateOnceStartCycles) {
  TestHeap<TypeParam> test({.cpus = 2, .idle_ns = 0}, {{"verify", "off"}});
  for (int life = 0; life < 3000; ++life) {
    ThreadHeap heap(test.world, test.collector);
    make_array<char>(heap, 20'000);
  }
  EXPECT_LT(test.collector.usage().committed_bytes, 32 * kMiB);
}

// Two sizes of each layout make more bins than a thread's table holds.
TYPED_TEST(Growth, SeventyThousandLayoutsAreEachTracedAsTheirOwn) {
  struct Made {
    Layout layout;
    std::array<gc::BinNumber, gc::kSizeClasses> bins;
  };
  constexpr std::size_t kLayouts = kSanitized ? 1000 : 70'000;
  constexpr std::size_t kFixedWords = 18;
  std::deque<Made> layouts(kLayouts);
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "off"}});
  const Root kept(heap, make_array<Ptr<Ptr<Link>>>(heap, 2 * kLayouts));
  const auto for_each_word = [](std::size_t index, auto on_pointer, auto on_integer) {
    for (std::size_t word = 0; word < kFixedWords; ++word) {
      ((index / 2 + 1) >> word & 1) != 0 ? on_pointer(word) : on_integer(word);
    }
  };
  for (std::size_t index = 0; index < kept->size; ++index) {
    Made& made = layouts[index / 2];
    if (index % 2 == 0) made.layout = {kFixedWords * kWordBytes, index / 2 + 1, kWordBytes, 1};
    const std::size_t bytes = made.layout.fixed_bytes + (index % 2 == 0 ? 5000 : 6000);
    const Root words(heap, static_cast<Ptr<Link>*>(heap.mutator().allocate_in_bins(
                               made.layout, made.bins.data(), bytes)));
    if (index % 499 != 0) continue;
    heap.store(kept.get(), (*kept)[index], words.get());
    for_each_word(
        index,
        [&](std::size_t word) {
          Link* link = make_link(heap, index);
          heap.store(words.get(), words.get()[word], link);
        },
        [&](std::size_t word) { std::memset(words.get() + word, 0x7b, kWordBytes); });
  }
  EXPECT_EQ(layouts.back().bins[gc::size_class_of(6144)].number > gc::kTabledBins, !kSanitized);
  heap.collect();
  for (int count = 0; count < 100'000; ++count) make<Link>(heap);
  for (std::size_t index = 0; index < kept->size; index += 499) {
    const Ptr<Link>* words = heap.load((*kept)[index]);
    for_each_word(
        index, [&](std::size_t word) { EXPECT_EQ(heap.load(words[word])->value, index); },
        [](std::size_t /*word*/) {});
  }
}

TYPED_TEST(Growth, FiveHundredAndTwelveCpusGetFewerThreads) {
  std::thread([] {}).join();  // A sanitizer starts a thread of its own with the first.
  const auto before = threads_of_process();
  TestHeap<TypeParam> test({.cpus = 512});
  EXPECT_LE(threads_of_process() - before, gc::kMostMarkers + 1);
  ThreadHeap heap(test.world, test.collector);
  Root<Link> list(heap);
  prepend_links(heap, list, 20'000);
  heap.collect();
  EXPECT_EQ(sum_of_links(heap, list.get()), 20'000U * 20'001 / 2);
}

// Installed before any bin was numbered, so it runs after the destructors of later statics.
void (*last_at_exit)() = nullptr;
[[maybe_unused]] const int kAtExit = std::atexit([] {
  if (last_at_exit != nullptr) last_at_exit();
});

TEST(BinsDeathTest, KeepTheirNumbersWhileTheProgramExits) {
  static constexpr auto kNumberOf = [](std::uint32_t index) {
    gc::BinNumber bin;
    gc::assign_bin(bin, {.fixed_bytes = 64, .fixed_pointers = index + 1}, 72);
    return bin.number.load();
  };
  static std::array<std::uint32_t, 100> numbers;
  const auto number_and_exit = [] {
    for (std::uint32_t index = 0; index < numbers.size(); ++index)
      numbers[index] = kNumberOf(index);
    last_at_exit = [] {
      for (std::uint32_t index = 0; index < numbers.size(); ++index) {
        if (kNumberOf(index) != numbers[index]) _exit(1);
      }
      _exit(0);
    };
    mallopt(M_PERTURB, 0x7b);  // Overwrites what is freed.
    std::exit(2);
  };
  EXPECT_EXIT(number_and_exit(), ::testing::ExitedWithCode(0), "");
}

TEST(Machine, ACgroupBoundsTheDefaultHeapAndTheThreads) {
  const ScratchFolder scratch;
  const std::string& root = scratch.path();
  make_folders(root + "/proc/self");
  make_folders(root + "/cg");
  EXPECT_EQ(gc::most_cpus({.cpus = 512}, root), 512U);
  EXPECT_EQ(gc::most_cpus({.cpus = 0}, root), 1U);
  std::ofstream(root + "/proc/self/cgroup") << "0::/\n";
  std::ofstream(root + "/proc/self/mountinfo") << "30 24 0:26 / /cg rw - cgroup2 cgroup2 rw\n";
  std::ofstream(root + "/cg/memory.max") << 100 * kMiB << '\n';
  std::ofstream(root + "/cg/cpu.max") << "350000 100000\n";
  EXPECT_EQ(gc::most_heap_bytes({}, root), 90 * kMiB);
  EXPECT_EQ(gc::most_heap_bytes({.heap_limit_bytes = 99 * kMiB}, root), 99 * kMiB);
  EXPECT_EQ(gc::most_cpus({.cpus = 512}, root), 3U);
  EXPECT_EQ(gc::most_cpus({.cpus = 2}, root), 2U);
  std::ofstream(root + "/cg/cpu.max") << "50000 100000\n";
  EXPECT_EQ(gc::most_cpus({.cpus = 512}, root), 1U);
}

}  // namespace
}  // namespace tare::testing
