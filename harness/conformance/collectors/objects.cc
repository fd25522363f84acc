#include "harness/conformance/collectors/objects.h"

#include <algorithm>
#include <cstring>

namespace tare::conformance::collectors {
namespace {

constexpr char kJunkByte = 0x7e;
constexpr std::uint64_t kJunkValue = 0x7e7e7e7e7e7e7e7e;

// The top bit is set, so the value can be mistaken for neither junk nor an address.
std::uint64_t canary_value(std::uint64_t id, std::size_t position) {
  return std::uint64_t{0x9a} << 56 | id << 24 | position;
}

char filler_of(std::uint64_t id) { return static_cast<char>(0x80 | id % 127); }

}  // namespace

Node* make_canary(AnyHeap& heap, std::uint64_t id, std::size_t length) {
  Root<Node> list(heap);
  while (length-- != 0) {
    Node* node = make<Node>(heap);
    node->value = canary_value(id, length);
    heap.store(node, node->next, list.get());
    list.set(node);
  }
  return list.get();
}

void require_canary(AnyHeap& heap, Node* canary, std::uint64_t id, std::string_view held,
                    std::size_t length) {
  for (std::size_t position = 0; position < length; ++position) {
    require(canary != nullptr, "list {}, held {}, ends after {} of its {} nodes", id, held,
            position, length);
    require(canary->value == canary_value(id, position),
            "node {} of list {}, held {}, is lost: at {:#x} it reads {:#x}, not {:#x}", position,
            id, held, address_of(canary), canary->value, canary_value(id, position));
    canary = heap.load(canary->next);
  }
}

Table* make_canaries(AnyHeap& heap, std::size_t count) {
  const Root table(heap, make_table(heap, count));
  for (std::size_t index = 0; index < count; ++index) {
    put(heap, table, index, make_canary(heap, index));
  }
  return table.get();
}

void require_canaries(AnyHeap& heap, Table* table, std::string_view held) {
  require(table->size != 0, "the array of lists held {} was freed", held);
  for (std::size_t index = 0; index < table->size; ++index) {
    require_canary(heap, get(heap, table, index), index, held);
  }
}

Bytes* make_filled(AnyHeap& heap, std::size_t size, std::uint64_t id) {
  Bytes* bytes = make_array<char>(heap, size);
  std::memset(elements(bytes), filler_of(id), size);
  return bytes;
}

void require_filled(Bytes* bytes, std::size_t size, std::uint64_t id, std::string_view held) {
  require(bytes != nullptr, "an array of {} bytes, held {}, has become null", size, held);
  require(bytes->size == size, "the array at {:#x}, held {}, reads its size as {:#x}, not {}",
          address_of(bytes), held, bytes->size, size);
  const std::string_view text(elements(bytes), size);
  const std::size_t wrong = text.find_first_not_of(filler_of(id));
  if (wrong == std::string_view::npos) return;
  fail("byte {} of the array of {} at {:#x}, held {}, reads {:#x}, not {:#x}", wrong, size,
       address_of(bytes), held, text[wrong] & 0xff, filler_of(id) & 0xff);
}

void make_junk(AnyHeap& heap, std::size_t size) {
  std::memset(make<Bytes>(heap, size), kJunkByte, sizeof(Bytes) + size);
}

void overwrite_freed(AnyHeap& heap, std::uint64_t bytes) {
  for (std::uint64_t done = 0; done < bytes; done += sizeof(Node)) {
    make<Node>(heap)->value = kJunkValue;
  }
}

}  // namespace tare::conformance::collectors
