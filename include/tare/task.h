// What a workload's code runs as: a task, with the heap and the tracer of the thread it is on.
#pragma once

#include <string_view>

#include "tare/roots.h"
#include "tare/tracer.h"

namespace tare {

// The plug-ins under test.
template <Tracer T, Collector C>
struct Plugins {
  T& tracer;
  C& collector;
  World& world;
};

// One OS thread's attachment to them.
template <Tracer T, Collector C>
struct AttachedThread {
  explicit AttachedThread(const Plugins<T, C>& plugins)
      : writer(plugins.tracer.attach_thread()), heap(plugins.world, plugins.collector) {}

  // Constructed first and destroyed last: attaching may be slow, and must not hold up a pause.
  typename T::Writer writer;
  HeapThread<C> heap;
};

template <Tracer T, Collector C>
class Task : public Heap<C> {
 public:
  explicit Task(World& world) : Heap<C>(world) {}

  // Ended by Heap::leave.
  void enter(AttachedThread<T, C>& thread) noexcept {
    Heap<C>::enter(thread.heap);
    writer_ = &thread.writer;
    writer_->switch_task(this->id());
  }

  template <Event E>
  [[gnu::always_inline]] void emit(const E& event) noexcept {
    writer_->emit(event);
  }
  template <Event E>
  [[gnu::always_inline]] void emit_on_cpu(const E& event) noexcept {
    writer_->emit_on_cpu(event);
  }

  // auto&& batch = task.batch();
  // Has emit and emit_on_cpu, for a short burst of events that may share one reading of the clock.
  // The task must not park while it uses this.
  decltype(auto) batch() noexcept {
    if constexpr (BatchingWriter<typename T::Writer>) {
      return writer_->batch();
    } else {
      return *writer_;
    }
  }

  // Two events: an entry when it is made, and a return when it is destroyed. Each goes to the
  // writer of the thread that the task is then on, so a fiber may park and migrate in between.
  class [[nodiscard]] Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { task_.emit(events::ScopeReturn{name_}); }

   private:
    friend Task;
    Scope(Task& task, std::string_view name) noexcept : task_(task), name_(name) {
      task_.emit(events::ScopeEntry{name_});
    }

    Task& task_;
    std::string_view name_;
  };

  // const auto parsing = task.scope("parse");
  // The name must outlive the scope. It is copied into both events, so keep it short.
  Scope scope(const char* name) noexcept { return Scope(*this, name); }

 private:
  typename T::Writer* writer_ = nullptr;
};

// A plain thread as a task. Wrap its waits and joins in a BlockingRegion.
template <Tracer T, Collector C>
class ThreadTask : private AttachedThread<T, C>, public Task<T, C> {
 public:
  explicit ThreadTask(const Plugins<T, C>& plugins)
      : AttachedThread<T, C>(plugins), Task<T, C>(plugins.world) {
    this->enter(*this);
  }
  ~ThreadTask() { this->leave(); }
};

}  // namespace tare
