// What each node of the splay tree carries: a binary tree of depth 5, each of whose 32 leaves holds
// ten integers and a string that names the key.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "tare/roots.h"

namespace tare::splay {

inline constexpr unsigned kPayloadDepth = 5;
inline constexpr std::array<std::int32_t, 10> kNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};

// "String for key 0123456789abcdef in leaf node".
using Label = std::array<char, 44>;
Label label_of(std::uint64_t key) noexcept;

// At depth 1, both children are in fact a Leaf.
struct Branch {
  Ptr<Branch> left;
  Ptr<Branch> right;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Branch, left), offsetof(Branch, right)});
  }
};

struct Leaf {
  Ptr<Array<std::int32_t>> numbers;
  Ptr<Array<char>> text;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Leaf, numbers), offsetof(Leaf, text)});
  }
};

inline constexpr std::uint64_t kLeaves = 1U << kPayloadDepth;
inline constexpr std::uint64_t kPayloadObjects = (kLeaves - 1) + 3 * kLeaves;
inline constexpr std::uint64_t kPayloadBytes =
    (kLeaves - 1) * sizeof(Branch) +
    kLeaves * (sizeof(Leaf) + 2 * sizeof(Array<char>) + sizeof(kNumbers) + sizeof(Label));

template <Collector C, class E, std::size_t kSize>
Array<E>* make_copy(Heap<C>& heap, const std::array<E, kSize>& values) {
  Array<E>* array = make_array<E>(heap, kSize);
  std::memcpy(elements(array), values.data(), sizeof(values));
  return array;
}

template <class E, std::size_t kSize>
bool is_copy(Array<E>* array, const std::array<E, kSize>& values) noexcept {
  return array != nullptr && array->size == kSize &&
         std::equal(values.begin(), values.end(), elements(array));
}

// Children are made before their parent.
template <Collector C>
Branch* make_payload(Heap<C>& heap, const Label& label, unsigned depth = kPayloadDepth) {
  if (depth == 0) {
    const Root numbers(heap, make_copy(heap, kNumbers));
    const Root text(heap, make_copy(heap, label));
    Leaf* leaf = make<Leaf>(heap);
    heap.store(leaf, leaf->numbers, numbers.get());
    heap.store(leaf, leaf->text, text.get());
    return reinterpret_cast<Branch*>(leaf);
  }
  const Root left(heap, make_payload(heap, label, depth - 1));
  const Root right(heap, make_payload(heap, label, depth - 1));
  Branch* branch = make<Branch>(heap);
  heap.store(branch, branch->left, left.get());
  heap.store(branch, branch->right, right.get());
  return branch;
}

// No safepoint.
template <Collector C>
bool is_payload(Heap<C>& heap, Branch* branch, const Label& label,
                unsigned depth = kPayloadDepth) noexcept {
  if (branch == nullptr) return false;
  if (depth == 0) {
    Leaf* leaf = reinterpret_cast<Leaf*>(branch);
    return is_copy(heap.load(leaf->numbers), kNumbers) && is_copy(heap.load(leaf->text), label);
  }
  return is_payload(heap, heap.load(branch->left), label, depth - 1) &&
         is_payload(heap, heap.load(branch->right), label, depth - 1);
}

}  // namespace tare::splay
