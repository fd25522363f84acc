// Checks of new objects: zeroing, alignment and size.

#include <cstring>
#include <vector>

#include "harness/conformance/collectors/objects.h"

namespace tare::conformance::collectors {
namespace {

// Every small size, and those around each quarter of each power of two, where size classes end.
std::vector<std::size_t> awkward_sizes() {
  std::vector<std::size_t> sizes(300);
  for (std::size_t size = 0; size < sizes.size(); ++size) sizes[size] = size;
  Random random(seed());
  for (std::size_t power = 256; power <= 64 * kKiB; power *= 2) {
    for (std::size_t edge = power + power / 4; edge <= 2 * power; edge += power / 4) {
      const std::size_t fits = edge - sizeof(Bytes);
      sizes.insert(sizes.end(), {fits - 1, fits, fits + 1, fits - random.below(power / 4)});
    }
  }
  sizes.push_back(kMiB + 1);
  return sizes;
}

void require_zeroes(const void* object, std::size_t bytes) {
  const std::string_view text(static_cast<const char*>(object), bytes);
  const std::size_t dirty = text.find_first_not_of('\0');
  if (dirty == std::string_view::npos) return;
  fail("byte {} of a new object of {} bytes, at {:#x}, reads {:#x}", dirty, bytes,
       address_of(object), text[dirty] & 0xff);
}

void require_aligned(const void* object, std::string_view which) {
  require(address_of(object) % kWordBytes == 0, "{} object lies at {:#x}", which,
          address_of(object));
}

}  // namespace

void zeroing(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const std::vector<std::size_t> sizes = awkward_sizes();
  const Root neighbours(heap, make_any_array(heap, sizes.size()));
  for (std::size_t round = 0; round < 4; ++round) {
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      const std::size_t size = sizes[index];
      Bytes* bytes = make<Bytes>(heap, size);
      require_zeroes(bytes, sizeof(Bytes) + size);
      std::memset(bytes, 0xff, sizeof(Bytes) + size);
      // Survivors make the collector reuse the gaps between them, and not only whole pages.
      if (index % 4 == round) put(heap, neighbours, index, bytes);

      const std::size_t count = size / sizeof(Record);
      Records* records = make<Records>(heap, count);
      require_zeroes(records, sizeof(Records) + count * sizeof(Record));
      for (Record& record : std::span(elements(records), count)) {
        record.before = record.after = ~0ULL;
      }

      Node* node = make<Node>(heap);
      require_zeroes(node, sizeof(Node));
      node->value = ~0ULL;
      heap.store(node, node->next, node);
    }
    heap.collect();
  }
}

void alignment(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const std::vector<std::size_t> sizes = awkward_sizes();
  const Root kept(heap, make_any_array(heap, 2 * sizes.size()));
  for (std::size_t index = 0; index < kept->size; ++index) {
    void* object = make<Tiny>(heap);
    require_aligned(object, "a new");
    if (index % 2 == 0) object = make_array<char>(heap, sizes[index / 2]);
    require_aligned(object, "a new");
    put(heap, kept, index, object);
  }
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = 0; index < kept->size; ++index) {
    require_aligned(get(heap, kept.get(), index), "after a collection, an");
  }
}

void objects_are_disjoint(const Tested& plugin) {
  constexpr std::size_t kOfEachSize = 3;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const std::vector<std::size_t> sizes = awkward_sizes();
  const Root kept(heap, make_any_array(heap, kOfEachSize * sizes.size()));
  const auto require_all = [&](std::string_view held) {
    for (std::size_t index = 0; index < kept->size; ++index) {
      require_filled(static_cast<Bytes*>(get(heap, kept.get(), index)), sizes[index / kOfEachSize],
                     index, held);
    }
  };
  for (std::size_t index = 0; index < kept->size; ++index) {
    put(heap, kept, index, make_filled(heap, sizes[index / kOfEachSize], index));
  }
  require_all("among others of its size");
  for (std::size_t index = 1; index < kept->size; index += kOfEachSize) {
    put(heap, kept, index, nullptr);
  }
  heap.collect();
  for (std::size_t index = 1; index < kept->size; index += kOfEachSize) {
    put(heap, kept, index, make_filled(heap, sizes[index / kOfEachSize], index));
  }
  require_all("while its neighbour was replaced");
}

void impossible_allocation(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root kept(heap, make_canaries(heap, 100));
  // Each of these sizes becomes small if it is truncated to 32 or 48 bits.
  for (const int power : {56, 61}) {
    stage(fmt::format("asking for 2^{} bytes", power));
    try {
      const Bytes* bytes = make<Bytes>(heap, (std::size_t{1} << power) + 64);
      fail("a request for 2^{} bytes returned {:#x}", power, address_of(bytes));
    } catch (const OutOfMemory&) {
      stage("using the heap after OutOfMemory");
    }
    fixture.collect_and_overwrite(heap);
    require_canaries(heap, kept.get(), "while an allocation failed");
  }
}

}  // namespace tare::conformance::collectors
