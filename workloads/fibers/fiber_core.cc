#include "workloads/fibers/fiber_core.h"

#include "runtime/probes/probes.h"
#include "workloads/fibers/scheduler.h"
#include "workloads/fibers/select.h"

namespace tare::fibers {

void FiberCore::yield() {
  stop_ = Stop::kYielded;
  park([] {});
  throw_if_cancelled();
}

void FiberCore::sleep_for(std::uint64_t duration_ns) { sleep_until(deadline_after(duration_ns)); }

void FiberCore::sleep_until(std::uint64_t deadline_ns) { select(*this, {}, deadline_ns); }

void FiberCore::wake(FiberCore& parked) noexcept { worker_->run_next(parked); }

void FiberCore::throw_if_cancelled() const {
  if (worker_->scheduler().stopping()) [[unlikely]]
    throw Cancelled();
}

void FiberCore::spawn_from(const FiberRecipe& recipe) {
  throw_if_cancelled();
  worker_->run_next(worker_->scheduler().make_fiber(recipe, task_));
  worker_->thread().safepoint();
}

void FiberCore::start(void* fiber) noexcept {
  FiberCore& self = *static_cast<FiberCore*>(fiber);
  TARE_PROBE(rt__start__task, self.task_);
  try {
    self.run();
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the cause is recorded already.
  } catch (...) {
    self.worker_->scheduler().fail(std::current_exception());
  }
  TARE_PROBE(rt__finish__task, self.task_);
  self.leave_thread();
  self.stop_ = Stop::kFinished;
  self.context_.exit();
}

}  // namespace tare::fibers
