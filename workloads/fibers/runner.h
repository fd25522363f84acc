// What every workload on fibers lets its users choose: `workers`, `wake` and `idle_fibers`.
#pragma once

#include <cstdint>
#include <vector>

#include "tare/workload.h"
#include "workloads/fibers/fiber.h"
#include "workloads/fibers/wait_group.h"
#include "workloads/support/stalls.h"

namespace tare::fibers {

class Runner {
 public:
  // The workload's `own` parameters, followed by those three.
  static std::vector<Parameter> parameters(std::vector<Parameter> own);
  explicit Runner(const Settings& settings);

  std::size_t workers() const noexcept { return options_.workers; }
  // `own`, plus what the idle fibers need.
  MemoryNeeds memory_needs(MemoryNeeds own) const noexcept;

  // As run_fibers. The idle fibers have all started before `body` does, and stay parked until it
  // returns. Each holds the only reference to one object, which it then checks.
  template <Tracer T, Collector C, class Body>
  void run(const Plugins<T, C>& plugins, Body body) const {
    run_with(plugins, options_, body);
  }
  // Like the above, and tells `stalls` not to count the time that a worker has no fiber to run.
  template <Tracer T, Collector C, class Body>
  void run(const Plugins<T, C>& plugins, Stalls& stalls, Body body) const {
    const auto rest = [&] { stalls.clock().rest(); };
    RunOptions options = options_;
    options.on_idle.emplace(rest);
    run_with(plugins, options, body);
  }

 private:
  struct Token {
    std::uint64_t number;
    std::uint64_t complement;
  };

  template <Tracer T, Collector C, class Body>
  void run_with(const Plugins<T, C>& plugins, const RunOptions& options, Body& body) const {
    WaitGroup starting(idle_fibers_);
    WaitGroup working(1);
    run_fibers(plugins, options, [&](Fiber<T, C>& self) {
      for (std::uint64_t number = 0; number < idle_fibers_; ++number) {
        self.spawn([&, number](Fiber<T, C>& idle) {
          const Root token(idle, make<Token>(idle));
          *token = {number, ~number};
          starting.done(idle);
          working.wait(idle);
          check(*token, number);
        });
      }
      starting.wait(self);
      body(self);
      working.done(self);
    });
  }

  static void check(const Token& token, std::uint64_t number);

  RunOptions options_;
  std::uint64_t idle_fibers_;
};

}  // namespace tare::fibers
