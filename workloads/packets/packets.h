// The receive path of a network monitor: parse each packet, count it in its flow, and trace it.
//
// Flows are dealt to the workers by their hash before the run, as a network card's receive-side
// scaling deals them to queues, so each worker has a queue and a flow table to itself.
#pragma once

#include <cstdint>
#include <vector>

#include "tare/catalogue.h"
#include "tare/workload.h"
#include "workloads/packets/flow_table.h"
#include "workloads/packets/receive_queue.h"
#include "workloads/support/timed_region.h"

namespace tare {

class PacketsWorkload {
 public:
  static WorkloadInfo describe();
  explicit PacketsWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    std::vector<WorkerTallies> workers(shares_.size());
    TimedRegion region(trial, shares_.size());
    ThreadTask caller(plugins);
    region.run(plugins, caller, [&](std::size_t index, Task<T, C>& task) {
      workers[index] = work(task, shares_[index], region);
    });
    report(workers, region.elapsed_ns(), trial);
  }

 private:
  struct Share {
    std::vector<packets::Frame> frames;
    std::size_t flows = 0;
  };
  struct WorkerTallies {
    packets::Tally warm_up;  // One pass.
    packets::Tally timed;
  };

  template <Tracer T, Collector C>
  WorkerTallies work(Task<T, C>& task, const Share& share, TimedRegion& region) const {
    struct Receiver {
      packets::ReceiveQueue queue;
      packets::FlowTable<C> table;
    };
    const auto open_queue = [&] {
      const BlockingRegion opening_sockets(task.thread());
      return packets::ReceiveQueue(traffic_, share.frames, batch_, transport_);
    };
    auto [queue, table] = [&] {
      const auto phase = task.scope("set-up");
      return Receiver{open_queue(), packets::FlowTable<C>(task, share.flows)};
    }();
    WorkerTallies tallies;
    {
      const auto phase = task.scope("warm-up");
      receive(task, queue, 1, table, tallies.warm_up);
      table.expire_all(tallies.warm_up);
    }
    {
      // This scope's two events lie outside the timed region, which has exactly one for each
      // packet.
      const auto phase = task.scope("timed");
      region.enter(task.thread());
      receive(task, queue, passes_, table, tallies.timed);
      region.leave(task.thread(), tallies.timed.packets, tallies.timed.packets);
    }
    const auto phase = task.scope("verify");
    table.expire_all(tallies.timed);
    return tallies;
  }

  template <Tracer T, Collector C>
  void receive(Task<T, C>& task, packets::ReceiveQueue& queue, std::uint64_t passes,
               packets::FlowTable<C>& table, packets::Tally& tally) const {
    queue.replay(passes);
    for (;;) {
      const std::span<const packets::Packet> batch = queue.next_batch(task.thread());
      if (batch.empty()) return;
      if (shares_clock_) {
        trace_at_once(task, batch);
        count(task, batch, table, tally, [](const packets::Packet& /*packet*/) {});
      } else {
        count(task, batch, table, tally,
              [&](const packets::Packet& packet)
                  __attribute__((always_inline)) { trace(task, packet); });
      }
    }
  }

  // This has no safepoint, so one time is true of the whole batch.
  template <Tracer T, Collector C>
  [[gnu::noinline]] void trace_at_once(Task<T, C>& task,
                                       std::span<const packets::Packet> batch) const {
    auto&& burst = task.batch();
    if (on_cpu_) {
      for (const packets::Packet& packet : batch) burst.emit_on_cpu(event_for(packet));
    } else {
      for (const packets::Packet& packet : batch) burst.emit(event_for(packet));
    }
  }

  // Out of line, so that a loop with no events is the same code under every tracer.
  template <Tracer T, Collector C>
  [[gnu::noinline]] static void count(Task<T, C>& task, std::span<const packets::Packet> batch,
                                      packets::FlowTable<C>& table, packets::Tally& tally,
                                      const auto& then) {
    for (const packets::Packet& packet : batch) {
      tally.add_packet(packet);
      if (packet.headers.is_ip()) table.add(packet, tally);
      then(packet);
      task.safepoint();
    }
  }

  [[gnu::always_inline]] void trace(auto& emitter, const packets::Packet& packet) const noexcept {
    if (on_cpu_) {
      emitter.emit_on_cpu(event_for(packet));
    } else {
      emitter.emit(event_for(packet));
    }
  }

  // The event's addresses have 32 bits, so an IPv6 address is folded by exclusive or.
  static events::Packet event_for(const packets::Packet& packet) noexcept {
    const auto folded = [](const packets::Address& address) {
      const std::uint64_t both = address[0] ^ address[1];
      return static_cast<std::uint32_t>(both ^ both >> 32);
    };
    const packets::FlowKey& key = packet.headers.key;
    return {.source = folded(key.source),
            .source_port = key.source_port,
            .destination = folded(key.destination),
            .destination_port = key.destination_port,
            .protocol = key.protocol,
            .length = packet.wire_bytes};
  }

  void load_traffic(const WorkloadConfig& config);
  void report(const std::vector<WorkerTallies>& workers, std::uint64_t elapsed_ns,
              Trial& trial) const;

  std::size_t batch_;
  packets::Transport transport_;
  bool on_cpu_;
  bool shares_clock_;
  std::vector<Share> shares_;  // One for each worker.
  packets::Traffic traffic_;
  packets::Tally expected_;  // What one pass must count.
  std::uint64_t passes_ = 0;
};

}  // namespace tare
