// Canaries: objects with known contents, whose loss can be detected. A collector needn't poison
// what it frees, so a check lets new objects reuse the freed memory, and then reads what should
// have survived.
#pragma once

#include "harness/conformance/collectors/fixture.h"

namespace tare::conformance::collectors {

// A short list whose values are derived from `id`. A safepoint.
Node* make_canary(AnyHeap& heap, std::uint64_t id, std::size_t length = 2);
// Fails unless the list is intact. `held` tells the user where it was, as in "in a global".
void require_canary(AnyHeap& heap, Node* canary, std::uint64_t id, std::string_view held,
                    std::size_t length = 2);

// An array in which element i is the canary with ID i. A safepoint.
Table* make_canaries(AnyHeap& heap, std::size_t count);
void require_canaries(AnyHeap& heap, Table* table, std::string_view held);

// An array of `size` non-zero bytes that are derived from `id`. A safepoint.
Bytes* make_filled(AnyHeap& heap, std::size_t size, std::uint64_t id);
void require_filled(Bytes* bytes, std::size_t size, std::uint64_t id, std::string_view held);

// Makes garbage that has no zero byte and resembles no other object's contents. A safepoint.
void make_junk(AnyHeap& heap, std::size_t size);
// Makes garbage nodes to reuse freed memory. The default is several times a small check's canaries.
void overwrite_freed(AnyHeap& heap, std::uint64_t bytes = kMiB);

// Element `index` of an array of pointers.
template <class T>
T* get(AnyHeap& heap, Array<Ptr<T>>* array, std::size_t index) noexcept {
  return heap.load((*array)[index]);
}
template <class T>
void put(AnyHeap& heap, Array<Ptr<T>>* array, std::size_t index,
         std::type_identity_t<T>* value) noexcept {
  heap.store(array, (*array)[index], value);
}
// Reads the array from its root only after `value` has been computed, since that may move the
// array.
template <class T>
void put(AnyHeap& heap, const Root<Array<Ptr<T>>>& array, std::size_t index,
         std::type_identity_t<T>* value) noexcept {
  put(heap, array.get(), index, value);
}
// Returns the element, and leaves null in its place.
template <class T>
T* take(AnyHeap& heap, Array<Ptr<T>>* array, std::size_t index) noexcept {
  T* value = get(heap, array, index);
  put(heap, array, index, nullptr);
  return value;
}

inline Table* make_table(AnyHeap& heap, std::size_t size) {
  return make_array<Ptr<Node>>(heap, size);
}
inline AnyArray* make_any_array(AnyHeap& heap, std::size_t size) {
  return make_array<Ptr<void>>(heap, size);
}
// Nulls every element, so that a stale word which points to the array keeps nothing else alive.
template <class T>
void clear_array(AnyHeap& heap, const Root<Array<Ptr<T>>>& array) {
  for (std::size_t index = 0; index < array->size; ++index) put(heap, array, index, nullptr);
}

inline std::uint64_t address_of(const void* object) noexcept {
  return reinterpret_cast<std::uintptr_t>(object);
}

}  // namespace tare::conformance::collectors
