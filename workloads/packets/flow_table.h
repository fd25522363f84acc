// One worker's flows: a chained hash table in the collected heap, of a size fixed at the start.
//
// A flow lasts for one pass over the traffic. A look-up that meets the record of an earlier pass
// unlinks it and adds it to the tally, as a NetFlow probe exports the flows that have expired. So
// records keep being made and dropped however few flows the traffic has.
#pragma once

#include <bit>
#include <cstddef>

#include "tare/roots.h"
#include "workloads/packets/tally.h"

namespace tare::packets {

struct Flow {
  Ptr<Flow> next;
  FlowKey key;
  FlowCounts counts;
  std::uint32_t pass;

  static constexpr PointerMask pointers() { return pointers_at({offsetof(Flow, next)}); }
};

constexpr std::size_t buckets_for(std::size_t flows) { return std::bit_ceil(flows); }

template <Collector C>
class FlowTable {
 public:
  FlowTable(Heap<C>& heap, std::size_t flows)
      : heap_(heap), buckets_(heap, make_array<Ptr<Flow>>(heap, buckets_for(flows))) {}

  // A safepoint.
  void add(const Packet& packet, Tally& expired) {
    const std::size_t index = packet.flow_hash & (buckets_->size - 1);
    // A pass inserts at the head, and only after a search that has dropped every older record. So
    // all the records of a chain are of one pass.
    Flow* flow = heap_.load((*buckets_)[index]);
    if (flow != nullptr && flow->pass != packet.pass) {
      expire_chain(index, expired);
      flow = nullptr;
    }
    while (flow != nullptr && flow->key != packet.headers.key) flow = heap_.load(flow->next);
    if (flow == nullptr) flow = insert(index, packet);
    flow->counts.add(packet);
  }

  // Empties the table.
  void expire_all(Tally& expired) {
    for (std::size_t index = 0; index < buckets_->size; ++index) {
      expire_chain(index, expired);
      heap_.safepoint();
    }
  }

 private:
  Flow* insert(std::size_t index, const Packet& packet) {
    Flow* flow = make<Flow>(heap_);
    flow->key = packet.headers.key;
    flow->pass = packet.pass;
    heap_.store(flow, flow->next, heap_.load((*buckets_)[index]));
    heap_.store(buckets_.get(), (*buckets_)[index], flow);
    return flow;
  }

  void expire_chain(std::size_t index, Tally& expired) {
    Ptr<Flow>& head = (*buckets_)[index];
    for (Flow* flow = heap_.load(head); flow != nullptr; flow = heap_.load(flow->next)) {
      expired.add_flow(flow->key, flow->counts);
    }
    heap_.store(buckets_.get(), head, nullptr);
  }

  Heap<C>& heap_;
  Root<Array<Ptr<Flow>>> buckets_;
};

}  // namespace tare::packets
