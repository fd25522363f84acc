// Weak references and finalizers. Marking visits their tables in stages, a few entries at a time,
// and each stage ends when the pool has drained:
//
//   kTracing   The usual marking. Objects whose finalizers are due count as roots.
//   kJudging   White now means dead. Weak references to white objects are cleared, and white
//              objects with finalizers are condemned. Nothing is marked.
//   kReviving  The condemned, and all that they lead to, are marked.
//   kSettling  Their finalizers fall due, and weak references that are themselves dead are dropped.
//
// No mutator can reach a white object after kTracing, so the later stages need no pause. Each table
// is a queue: a stage takes from the front as many entries as there were when it began, and puts
// those that stay behind whatever mutators have added since.
#pragma once

#include <deque>

#include "collectors/heap/space.h"
#include "runtime/base/function_ref.h"
#include "tare/collector.h"

namespace tare::gc {

class References {
 public:
  enum class Stage : std::uint8_t { kTracing, kJudging, kReviving, kSettling };

  explicit References(const Space& space) : space_(space) {}

  // Called by running mutators.
  void add_weak(void** cell, void* target);
  void add_finalizer(const Finalization& finalization);
  // Takes an object whose finalizer is due. During marking, the caller must shade the object.
  std::optional<Finalization> take_due() noexcept;

  // Both return how many entries the stage has to visit. begin_next_stage skips stages that have
  // none, so 0 means that no stage is left. No visit may be under way.
  std::size_t begin_tracing() noexcept;
  std::size_t begin_next_stage() noexcept;
  // Visits `count` of the stage's entries, and calls mark(object) for those that it keeps alive.
  void visit(std::size_t count, FunctionRef<void(void*)> mark) noexcept;

  // Calls check(object) for each object that these tables keep alive. The world must be stopped,
  // with no entry left to visit.
  void for_each_kept(FunctionRef<void(void*)> check) const noexcept;

 private:
  void visit_weak() noexcept;
  void visit_finalizer(FunctionRef<void(void*)> mark) noexcept;

  const Space& space_;
  BriefMutex mutex_;  // Guards all below.
  Stage stage_ = Stage::kSettling;
  std::size_t weak_left_ = 0;  // Weak cells that this stage has yet to visit.
  std::deque<void**> weak_;    // Cells that are not null.
  std::deque<Finalization> waiting_, condemned_, due_;
};

}  // namespace tare::gc
