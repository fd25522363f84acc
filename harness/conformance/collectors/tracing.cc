// Which words of an object are followed, and which are left alone.

#include <cstring>
#include <numeric>
#include <vector>

#include "harness/conformance/collectors/objects.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::array kWideFields{&Wide::word_0, &Wide::word_31, &Wide::word_32, &Wide::word_63};

}  // namespace

void pointer_fields(const Tested& plugin) {
  constexpr std::size_t kCount = 100;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Roots<kCount, Wide> wides(heap);
  const Root records(heap, make_array<Record>(heap, kCount));
  for (std::size_t index = 0; index < kCount; ++index) {
    wides[index].set(make<Wide>(heap));
    for (std::size_t field = 0; field < kWideFields.size(); ++field) {
      Node* canary = make_canary(heap, index * kWideFields.size() + field);
      heap.store(wides[index].get(), (*wides[index]).*kWideFields[field], canary);
    }
    Node* canary = make_canary(heap, index);
    heap.store(records.get(), (*records)[index].node, canary);
  }
  fixture.collect_and_overwrite(heap);
  constexpr std::array kPlaces{"in word 0", "in word 31", "in word 32", "in word 63"};
  for (std::size_t index = 0; index < kCount; ++index) {
    for (std::size_t field = 0; field < kWideFields.size(); ++field) {
      require_canary(heap, heap.load((*wides[index]).*kWideFields[field]),
                     index * kWideFields.size() + field, kPlaces[field]);
    }
    require_canary(heap, heap.load((*records)[index].node), index, "in an element's middle word");
  }
}

void integers_unchanged(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root wide(heap, make<Wide>(heap));
  const Root records(heap, make_array<Record>(heap, 1));
  const Root integers(heap, make_array<std::uint64_t>(heap, 1));
  const Root target(heap, make_canary(heap, 0));
  const std::uint64_t address = address_of(target.get());
  const auto look_alikes = [&] {
    return std::array{&wide->low.front(),    &wide->high.back(),   &wide->beyond.front(),
                      &(*records)[0].before, &(*records)[0].after, &(*integers)[0]};
  };
  for (std::uint64_t* word : look_alikes()) *word = address;
  fixture.collect_and_overwrite(heap);
  for (const std::uint64_t* word : look_alikes()) {
    require(*word == address, "an integer that held the address {:#x} now reads {:#x}", address,
            *word);
  }
}

void long_arrays(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  // Collectors scan arrays in pieces, so these sizes straddle powers of two. 70,001 elements
  // overflow a mark stack of a fixed size.
  std::vector<std::size_t> sizes{1, 1 + Random(seed()).below(20'000), 70'001};
  for (std::size_t power = 64; power <= 16'384; power *= 4) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  const Root tables(heap, make_any_array(heap, sizes.size()));
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    put(heap, tables, index, make_canaries(heap, sizes[index]));
  }
  const Root records(heap, make_array<Record>(heap, 11'001));
  for (std::size_t index = 0; index < records->size; ++index) {
    Node* canary = make_canary(heap, index);
    heap.store(records.get(), (*records)[index].node, canary);
  }
  heap.collect();
  overwrite_freed(heap, 4 * kMiB);
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    require_canaries(heap, static_cast<Table*>(get(heap, tables.get(), index)),
                     fmt::format("in an array of {} pointers", sizes[index]));
  }
  for (std::size_t index = 0; index < records->size; ++index) {
    require_canary(heap, heap.load((*records)[index].node), index, "in an array of structs");
  }
}

void long_list(const Tested& plugin) {
  constexpr std::size_t kNodes = 10'000'000;
  skip_without_memory(1536 * kMiB);
  AttachedFixture fixture(plugin, {.headroom_percent = 1000, .cpus = 2});
  AnyHeap& heap = fixture.heap;
  stage("building and collecting a list of 10 million nodes");
  const Root list(heap, make_canary(heap, 0, kNodes));
  heap.collect();
  overwrite_freed(heap);
  require_canary(heap, list.get(), 0, "by a root", kNodes);
}

void bulk_copy(const Tested& plugin) {
  constexpr std::uint32_t kSize = 200;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Random random(seed());
  for (int round = 0; round < 20; ++round) {
    const Root table(heap, make_canaries(heap, kSize));
    std::vector<std::uint64_t> model(kSize);
    std::iota(model.begin(), model.end(), 0);
    for (int copies = 0; copies < 5; ++copies) {
      const std::uint32_t count = random.below(kSize);
      const std::uint32_t to = random.below(kSize - count + 1);
      const std::uint32_t from = random.below(kSize - count + 1);
      heap.copy(table.get(), elements(table.get()) + to, elements(table.get()) + from, count);
      std::memmove(model.data() + to, model.data() + from, count * sizeof(std::uint64_t));
      const std::string held = fmt::format("after copying {} from {} to {}", count, from, to);
      for (std::size_t index = 0; index < kSize; ++index) {
        require_canary(heap, get(heap, table.get(), index), model[index], held);
      }
    }
    if (round % 4 == 0) heap.collect();
  }
}

void old_to_young(const Tested& plugin) {
  constexpr std::size_t kSlots = 3000;  // Spans many cards of a card table.
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Global<Table> old(heap, make_table(heap, kSlots));
  for (int age = 0; age < 3; ++age) fixture.provoke_collection(heap);
  fixture.settled_bytes(heap);

  Random random(seed());
  std::vector<std::size_t> written;
  const auto for_some_slots = [&](FunctionRef<void(std::size_t)> write) {
    written = {0, kSlots - 1};
    for (int count = 0; count < 20; ++count) written.push_back(random.below(kSlots));
    for (const std::size_t slot : written) write(slot);
  };
  const auto store_some = [&](AnyHeap& on) {
    for_some_slots([&](std::size_t slot) {
      Node* young = make_canary(on, slot);
      put(on, old.get(on), slot, young);
    });
  };
  // No full collection is requested: it would find what the barrier missed.
  const auto require_written = [&](std::string_view held) {
    for (int round = 0; round < 2; ++round) {
      fixture.provoke_collection(heap);
      overwrite_freed(heap, 128 * kKiB);
      // What a thread allocated may be reused only by threads that come after it.
      fixture.on_other_thread(heap, [](AnyHeap& other) { overwrite_freed(other, 128 * kKiB); });
      for (const std::size_t slot : written) {
        require_canary(heap, get(heap, old.get(heap), slot), slot, held);
      }
    }
  };
  store_some(heap);
  require_written("only by an old object");
  store_some(heap);
  require_written("only by an old object that had held a young one before");
  for_some_slots([&](std::size_t slot) {
    const Root source(heap, make_table(heap, 1));
    put(heap, source, 0, make_canary(heap, slot));
    Table* table = old.get(heap);
    heap.copy(table, &(*table)[slot], &(*source)[0], 1);
  });
  require_written("only by an old object that it was copied into");
  fixture.on_other_thread(heap, store_some);
  require_written("only by an old object, since a store by a thread that has exited");
}

}  // namespace tare::conformance::collectors
