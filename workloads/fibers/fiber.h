// Fibers: tasks that share a few worker threads. docs/plugins.md is the manual.
#pragma once

#include <new>
#include <utility>

#include "tare/task.h"
#include "workloads/fibers/fiber_core.h"

namespace tare::fibers {

template <Tracer T, Collector C>
class Fiber : public Task<T, C>, public FiberCore {
 public:
  // Starts body(fiber) as a new fiber. A safepoint.
  template <class Body>
  void spawn(Body body) {
    const auto construct = [&](void* memory) {
      return new (memory) Running<Body>(this->world(), std::move(body));
    };
    spawn_from({sizeof(Running<Body>), construct});
  }

  // Starts body(fiber, Root<Object>&), keeping `argument` alive until then. A safepoint.
  template <class Object, class Body>
  void spawn(Object* argument, Body body) {
    using Child = Running<Body, Object>;
    const auto construct = [&](void* memory) {
      auto* child = new (memory) Child(this->world(), std::move(body));
      this->store_root(&child->stack().argument.object, argument);
      return child;
    };
    spawn_from({sizeof(Child), construct});
  }

  // See run_fibers.
  template <class Body>
  static void run_first(const Plugins<T, C>& plugins, RunOptions options, Body body) {
    options.work_while_idle = [](void* attachment) noexcept {
      return static_cast<AttachedThread<T, C>*>(attachment)->heap.work_while_idle();
    };
    const auto attach = [&](WorkerLoop loop) {
      AttachedThread<T, C> attached(plugins);
      loop(attached.heap.thread, &attached);
    };
    const auto construct = [&](void* memory) {
      return new (memory) Running<Body>(plugins.world, std::move(body));
    };
    run_workers(options, attach, {sizeof(Running<Body>), construct});
  }

 private:
  template <class Body, class Object = void>
  class Running;

  explicit Fiber(World& world) : Task<T, C>(world), FiberCore(this->stack()) {}

  void enter_thread(void* attachment) noexcept final {
    this->enter(*static_cast<AttachedThread<T, C>*>(attachment));
  }
  void leave_thread() noexcept final { this->leave(); }
};

template <Tracer T, Collector C>
template <class Body, class Object>
class Fiber<T, C>::Running final : public Fiber<T, C> {
  static_assert(sizeof(Body) <= kKiB && alignof(Body) <= kCacheLineBytes,
                "a body is kept on its fiber's stack: capture large things by reference");

 public:
  Running(World& world, Body&& body) : Fiber(world), body_(std::move(body)) {}

 private:
  void run() override {
    Fiber& self = *this;
    if constexpr (std::is_void_v<Object>) {
      self.throw_if_cancelled();
      body_(self);
    } else {
      Root argument(self,
                    static_cast<Object*>(std::exchange(self.stack().argument.object, nullptr)));
      self.throw_if_cancelled();
      body_(self, argument);
    }
  }

  Body body_;
};

// Runs body(Fiber<T, C>&) as a fiber, and returns when it and all the fibers that it spawned have
// returned. The calling thread, which must not be attached, is one of the workers. If a fiber
// throws, the others are unwound and the exception is rethrown here. Deadlock is thrown here too.
// Any fiber may thus be unwound before the others, so what they share must outlive this call.
template <Tracer T, Collector C, class Body>
void run_fibers(const Plugins<T, C>& plugins, const RunOptions& options, Body body) {
  Fiber<T, C>::run_first(plugins, options, std::move(body));
}

}  // namespace tare::fibers
