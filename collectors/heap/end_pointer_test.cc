// Pointers one past the end of an object.

#include <array>
#include <cstring>

#include "collectors/heap/testing.h"
#include "runtime/base/random.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

template <class Last>
struct EndsIn {
  Ptr<Link> link;
  Last last;
  static constexpr PointerMask pointers() { return 1; }
};
struct TwoWords {
  std::uint64_t first, second;
};
struct ArrayThenWord {
  char text[8];
  std::uint64_t word;
};
struct Tag {};
struct TaggedText : Tag {
  char text[16];
};
struct NoDefault {
  explicit NoDefault(std::uint64_t initial) : word(initial) {}
  std::uint64_t word;
};

template <class T>
constexpr bool kPacked = gc::is_packed(kLayoutOf<T>);
static_assert(kPacked<Link> && kPacked<TwoWords> && kPacked<ArrayThenWord>);
static_assert(kPacked<EndsIn<Ptr<Link>>> && kPacked<EndsIn<char>>);
static_assert(!kPacked<EndsIn<char[8]>> && !kPacked<EndsIn<Ptr<Link>[2]>>);
static_assert(!kPacked<EndsIn<std::array<int, 6>>> && !kPacked<EndsIn<EndsIn<char[8]>>>);
static_assert(!kPacked<EndsIn<char[2][4]>> && !kPacked<std::array<char, 32>>);
static_assert(!kPacked<TaggedText> && !kPacked<EndsIn<NoDefault[2]>>);
static_assert(!kPacked<Array<char>> && !kPacked<EndsIn<char[200]>>);

template <class C>
class EndPointer : public ::testing::Test {
 protected:
  // `make_object` gives an object of `bytes` whose last byte is no part of a pointer.
  static void expect_end_keeps(std::size_t bytes, FunctionRef<void*(Heap<C>&)> make_object,
                               Heap<C>& heap) {
    SCOPED_TRACE(bytes);
    const auto make_end = [&] {
      char* end = static_cast<char*>(make_object(heap)) + bytes;
      end[-1] = 'x';
      return end;
    };
    const Root fields(heap, make_array<Ptr<char>>(heap, 1));
    const Root in_root(heap, make_end());
    const Global<char> in_global(heap, make_end());
    char* in_field = make_end();
    heap.store(fields.get(), (*fields)[0], in_field);
    const Root weak(heap, make_weak(heap, in_field));
    heap.collect();
    for (char* end : {in_root.get(), in_global.get(heap), in_field}) {
      EXPECT_EQ(end[-1], 'x');
      EXPECT_EQ(start_of<char>(heap, end), end - bytes);
    }
    EXPECT_EQ(load_weak(heap, weak.get()), in_field);
    heap.store(fields.get(), (*fields)[0], nullptr);
    heap.collect();
    EXPECT_EQ(load_weak(heap, weak.get()), nullptr);
  }

  template <class T>
  static void expect_end_keeps_struct(Heap<C>& heap) {
    expect_end_keeps(sizeof(T), [](Heap<C>& on) { return make<T>(on); }, heap);
  }
};
TYPED_TEST_SUITE(EndPointer, BothCollectors);

TYPED_TEST(EndPointer, KeepsAnArrayThatFillsItsSizeClassOrItsPages) {
  AttachedHeap<TypeParam> heap;
  std::vector<std::size_t> sizes{3 * gc::kPageBytes, 2 * kMiB};
  for (std::uint32_t size_class = 0; size_class < gc::kSizeClasses; ++size_class) {
    sizes.push_back(gc::bytes_of_class(size_class));
  }
  for (const std::size_t bytes : sizes) {
    const auto make_text = [&](auto& on) { return make_array<char>(on, bytes - kWordBytes); };
    this->expect_end_keeps(bytes, make_text, heap);
  }
  using Pair = EndsIn<std::uint64_t>;
  for (const std::size_t count : {1, 7, 300, 5000}) {
    const auto make_entries = [&](auto& on) { return make_array<Pair>(on, count); };
    this->expect_end_keeps(kWordBytes + count * sizeof(Pair), make_entries, heap);
  }
}

TYPED_TEST(EndPointer, KeepsAStructThatEndsInAnArrayOrIsLarge) {
  AttachedHeap<TypeParam> heap;
  this->template expect_end_keeps_struct<std::uint64_t>(heap);
  this->template expect_end_keeps_struct<std::array<char, 32>>(heap);
  this->template expect_end_keeps_struct<EndsIn<char[24]>>(heap);
  this->template expect_end_keeps_struct<EndsIn<char[4088]>>(heap);
  this->template expect_end_keeps_struct<EndsIn<char[3 * gc::kPageBytes - kWordBytes]>>(heap);
}

// Each end pointer belongs to the last slot of a span, or points to a slot that is dead and then
// free.
TYPED_TEST(EndPointer, OfAPackedStructMarksNoFreeSlot) {
  constexpr std::size_t kCount = 5000;
  AttachedHeap<TypeParam> heap;
  const Root kept(heap, make_array<Ptr<Link>>(heap, 2 * kCount));
  const auto check = [&](auto make_struct) {
    for (std::size_t index = 0; index < kCount; ++index) {
      heap.store(kept.get(), (*kept)[index], make_struct());
      heap.store(kept.get(), (*kept)[kCount + index], nullptr);
      make_struct();
    }
    heap.collect();
    const std::uint64_t live_bytes = heap.collector.usage().live_bytes;
    std::size_t ends = 0;
    for (std::size_t index = 0; index < kCount; ++index) {
      Link* end = heap.load((*kept)[index]) + 1;
      heap.store(kept.get(), (*kept)[kCount + index], end);
      ends += reinterpret_cast<std::uintptr_t>(end + 1) % gc::kPageBytes == 0 ? 1 : 0;
    }
    EXPECT_GT(ends, 0U);
    heap.collect();
    EXPECT_EQ(heap.collector.usage().live_bytes, live_bytes);
  };
  check([&] { return make<Link>(heap); });
  check([&] { return reinterpret_cast<Link*>(make<TwoWords>(heap)); });
}

// The structs die, and their memory goes to objects of every other size, and to the system.
TYPED_TEST(EndPointer, ThatOutlivesItsPackedStructDamagesNothing) {
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "off"}});
  const Root ends(heap, make_array<Ptr<Link>>(heap, 2000));
  std::vector<Link*> places;
  for (std::size_t index = 0; index < ends->size * 100; ++index) {
    Link* link = make<Link>(heap);
    if (index % 100 == 0) places.push_back(link + 1);
  }
  const Root tables(heap, make_array<Ptr<Array<Ptr<Link>>>>(heap, 16));
  const Root texts(heap, make_array<Ptr<Array<char>>>(heap, 16));
  Random random(1);
  for (int round = 0; round < (kSanitized ? 500 : 3000); ++round) {
    const std::size_t size = 1 + random.below(1U << random.below(15));
    Array<char>* text = make_array<char>(heap, size * kWordBytes);
    std::memset(elements(text), 0x7b, text->size);  // Scanning these as pointers would crash.
    heap.store(texts.get(), (*texts)[random.below(16)], text);
    const std::uint32_t place = random.below(16);
    if (auto* old = heap.load((*tables)[place])) {
      ASSERT_EQ(heap.load((*old)[old->size - 1])->value, old->size);
    }
    const Root table(heap, make_array<Ptr<Link>>(heap, size));
    Link* link = make_link(heap, size);
    heap.store(table.get(), (*table)[size - 1], link);
    heap.store(tables.get(), (*tables)[place], table.get());
    if (round % 100 == 0) heap.release_memory();
    if (round % 10 != 0) continue;
    // A stale end pointer keeps alive whatever has taken its place, so they are held for one cycle
    // at a time.
    for (const bool held : {true, false}) {
      for (std::size_t index = 0; index < ends->size; ++index) {
        heap.store(ends.get(), (*ends)[index], held ? places[index] : nullptr);
      }
      heap.collect();
    }
  }
}

// Page 1 belonged to a large object at page 0, which now holds something else.
TYPED_TEST(EndPointer, IntoAFreePageFindsNoOtherSpansMarks) {
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "off"}});
  Array<char>* large = make_array<char>(heap, 3 * gc::kPageBytes);
  heap.collect();
  ASSERT_EQ(static_cast<void*>(make<Link>(heap)), large);
  const Root stale(heap, elements(large) + gc::kPageBytes);
  heap.collect();
  EXPECT_EQ(heap.collector.usage().live_bytes, 0U);
}

}  // namespace
}  // namespace tare::testing
