#pragma once

#include <algorithm>

#include "tare/workload.h"
#include "workloads/server/plan.h"

namespace tare::server {

// Copies a record from the heap into a Reply. No safepoint.
template <Collector C>
void flatten(Heap<C>& heap, Record* record, Reply& into) {
  into.key = record->key;
  into.hit = record->hit;
  Field* field = heap.load(record->fields);
  for (std::size_t index = 0; index < kFieldsPerRecord; ++index) {
    const Text* text = field != nullptr ? heap.load(field->text) : nullptr;
    if (text == nullptr) throw CheckFailure("a record has lost a field");
    std::ranges::copy(text->words, &into.words[index * kWordsPerField]);
    field = heap.load(field->next);
  }
}

// A cache in the collected heap, with one entry for each slot. Fibers may share the cache but not a
// slot, so it has no lock. Every member is a safepoint.
template <Collector C>
class Cache {
 public:
  Cache(Heap<C>& heap, const Plan& plan)
      : plan_(plan), table_(heap, make_array<Ptr<Record>>(heap, plan.slots)) {
    for (std::uint32_t slot = 0; slot < plan.slots; ++slot) insert(heap, slot);
  }

  // Makes the response: a copy of the key's entry, with the request's number added to each word. On
  // a miss it first makes the entry, which evicts the slot's other key.
  Record* respond(Heap<C>& heap, Request request) {
    Record* entry = entry_in(heap, plan_.slot_of(request.key));
    const bool hit = entry->key == request.key;
    Reply content;
    flatten(heap, hit ? entry : insert(heap, request.key), content);
    for (std::uint64_t& word : content.words) word += request.number;
    content.hit = hit ? 1 : 0;
    return make_record(heap, content);
  }

  // Throws CheckFailure unless every entry is whole and in its key's slot.
  void verify(Heap<C>& heap) const {
    for (std::uint32_t slot = 0; slot < plan_.slots; ++slot) {
      heap.safepoint();
      Reply content;
      flatten(heap, entry_in(heap, slot), content);
      plan_.check({.number = 0, .key = content.key == slot ? slot : slot + plan_.slots}, content);
    }
  }

 private:
  Record* entry_in(Heap<C>& heap, std::uint32_t slot) const {
    return heap.load((*table_.get(heap))[slot]);
  }

  Record* insert(Heap<C>& heap, std::uint32_t key) {
    Reply content;
    content.key = key;
    content.hit = 0;
    std::uint64_t next_word = plan_.first_word(key);
    for (std::uint64_t& word : content.words) word = next_word++;
    Record* entry = make_record(heap, content);
    Array<Ptr<Record>>& table = *table_.get(heap);
    heap.store(&table, table[plan_.slot_of(key)], entry);
    return entry;
  }

  // Allocates the fields from last to first, each after its text, and then the record.
  static Record* make_record(Heap<C>& heap, const Reply& content) {
    Root<Field> fields(heap);
    Root<Text> text(heap);
    for (std::size_t index = kFieldsPerRecord; index-- > 0;) {
      text.set(make<Text>(heap));
      std::copy_n(&content.words[index * kWordsPerField], kWordsPerField, text->words.begin());
      auto* field = make<Field>(heap);
      heap.store(field, field->next, fields.get());
      heap.store(field, field->text, text.get());
      fields.set(field);
    }
    auto* record = make<Record>(heap);
    heap.store(record, record->fields, fields.get());
    record->key = content.key;
    record->hit = content.hit;
    return record;
  }

  const Plan& plan_;
  Global<Array<Ptr<Record>>> table_;
};

}  // namespace tare::server
