#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "runtime/base/clock.h"
#include "workloads/fibers/fiber.h"
#include "workloads/fibers/wait_group.h"
#include "workloads/server/connection.h"
#include "workloads/server/latencies.h"
#include "workloads/support/stalls.h"

namespace tare::server {

enum class Transport : std::uint8_t { kChannels, kTcp };

inline constexpr std::uint64_t kEventsPerRequest = 3;  // request_served, in a scope.

// The cache, and the clients and handlers of a Plan.
template <Tracer T, Collector C>
class Service {
 public:
  using Self = fibers::Fiber<T, C>;

  Service(const Plan& plan, Latencies& latencies, Stalls& stalls)
      : plan_(plan), latencies_(latencies), stalls_(stalls) {}

  // Fills the cache, starts every fiber, and returns when the warm-up's requests are answered.
  void warm_up(Self& self, Transport transport) {
    const auto warming_up = self.scope("warm up");
    cache_.emplace(self, plan_);
    std::optional<fibers::Loopback> loopback;
    if (transport == Transport::kTcp) loopback.emplace(self);
    for (std::uint32_t index = 0; index < plan_.connections; ++index) {
      Connection<Self>& connection =
          connections_.emplace_back(self, loopback ? &*loopback : nullptr);
      self.spawn([this, &connection, index](Self& fiber) { handle(fiber, connection, index); });
      self.spawn([this, &connection, index](Self& fiber) { ask(fiber, connection, index); });
    }
    run_phase(self, warm_up_);
  }

  void run_timed(Self& self) {
    latencies_.start(monotonic_ns());
    run_phase(self, timed_);
    latencies_.stop(monotonic_ns());
  }

  // Lets the fibers end, checks the cache, and returns the checksum of every reply.
  std::uint64_t finish(Self& self) {
    const auto verifying = self.scope("verify");
    ending_.done(self);
    hanging_up_.wait(self);
    cache_->verify(self);
    return checksum_.load(std::memory_order_relaxed);
  }

 private:
  struct Phase {
    std::uint32_t end;  // One past the number of its last request.
    fibers::WaitGroup start{1};
    fibers::WaitGroup clients{0};
  };

  void run_phase(Self& self, Phase& phase) {
    phase.clients.add(plan_.connections);
    phase.start.done(self);
    phase.clients.wait(self);
  }

  void ask(Self& self, Connection<Self>& connection, std::uint32_t number) {
    for (std::uint64_t checksum = 0; Phase * phase : {&warm_up_, &timed_}) {
      phase->start.wait(self);
      for (; number < phase->end; number += plan_.connections) {
        const bool scheduled = latencies_.scheduled(number);
        const std::uint64_t due_ns = scheduled ? latencies_.due_ns(number) : 0;
        if (scheduled && monotonic_ns() < due_ns) self.sleep_until(due_ns);
        stalls_.clock().tick(due_ns);
        const Request request = plan_.request(number);
        Reply reply;
        connection.call(self, request, reply);
        if (scheduled) latencies_.answered(number, monotonic_ns());
        plan_.check(request, reply);
        checksum = Plan::fold_reply(checksum, reply);
      }
      if (phase == &timed_) checksum_.fetch_add(checksum, std::memory_order_relaxed);
      phase->clients.done(self);
    }
    ending_.wait(self);  // Ending a fiber or closing a socket would delay the last requests.
  }

  void handle(Self& self, Connection<Self>& connection, std::uint32_t number) {
    Root<Request> request(self);
    for (; number < plan_.requests(); number += plan_.connections) {
      connection.receive(self, request);
      if (request->number != number || request->key >= 2 * plan_.slots) {
        throw CheckFailure("a request was overwritten");
      }
      connection.respond(self, serve(self, *request));
    }
    ending_.wait(self);
    connection.hang_up();
    hanging_up_.done(self);
  }

  Record* serve(Self& self, Request request) {
    // Nothing here parks, so the fiber stays on this clock's thread.
    StallClock& clock = stalls_.clock();
    clock.tick();
    const auto serving = self.scope("serve");
    Record* response = cache_->respond(self, request);
    self.emit(events::RequestServed{.request = request.number,
                                    .key = request.key,
                                    .hit = static_cast<std::uint8_t>(response->hit)});
    clock.tick();
    return response;
  }

  const Plan& plan_;
  Latencies& latencies_;
  Stalls& stalls_;
  std::optional<Cache<C>> cache_;
  std::deque<Connection<Self>> connections_;
  Phase warm_up_{plan_.warm_up_requests};
  Phase timed_{plan_.requests()};
  fibers::WaitGroup ending_{1};
  fibers::WaitGroup hanging_up_{plan_.connections};
  std::atomic<std::uint64_t> checksum_{0};
};

}  // namespace tare::server
