#include "runtime/mutators/fork.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "runtime/base/memory.h"

namespace tare {
namespace {

struct Registered {
  ForkRegistration* registration;
  const World* world;
  // Set if the world or the collector lies on the stack of a thread other than the main one. A
  // child that lacks that thread will reuse the memory.
  std::optional<pthread_t> stack_owner;
};

constinit std::mutex fork_mutex;  // Held through a fork. Guards the list below.

// Never destroyed, as a collector may outlive any static object.
std::vector<Registered>& registered() {
  static auto* const kList = new std::vector<Registered>;
  return *kList;
}

bool is_this_thread(pthread_t thread) noexcept {
  return pthread_equal(thread, pthread_self()) != 0;
}

// Empty if the system won't say.
std::span<const std::byte> machine_stack_of(pthread_t thread) noexcept {
  pthread_attr_t attributes;
  if (pthread_getattr_np(thread, &attributes) != 0) return {};
  void* start = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<const std::byte*>(start), bytes};
}

void drop_roots(RootStack& stack) noexcept {
  stack.top = &stack.argument;
  stack.argument.object = nullptr;
}

}  // namespace

ForkRegistration::ForkRegistration(World& world, ForkObserver& observer)
    : world_(world), observer_(observer) {
  if (const int error = install_handlers(); error != 0) {
    throw std::system_error(error, std::generic_category(), "pthread_atfork");
  }
  Registered entry{.registration = this, .world = &world};
  if (gettid() != getpid()) {
    const std::span<const std::byte> stack = machine_stack_of(pthread_self());
    if (lies_in(stack, this) || lies_in(stack, &world)) entry.stack_owner = pthread_self();
  }
  if (!fork_mutex.try_lock()) lock_as_blocked();
  try {
    registered().push_back(entry);
  } catch (...) {
    unlock_and_run();
    throw;
  }
  unlock_and_run();
}

ForkRegistration::~ForkRegistration() {
  if (!fork_mutex.try_lock()) lock_as_blocked();
  std::erase_if(registered(), [&](const Registered& entry) { return entry.registration == this; });
  world_.to_resume_ = nullptr;
  unlock_and_run();
}

int ForkRegistration::install_handlers() noexcept {
  static const int kError = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return kError;
}

void ForkRegistration::wait_as_blocked(const World& world, FunctionRef<void()> wait) noexcept {
  block_attachments(&world);
  wait();
  unblock_attachments();
}

void ForkRegistration::lock_as_blocked() noexcept {
  block_attachments(nullptr);
  fork_mutex.lock();
}

void ForkRegistration::unlock_and_run() noexcept {
  fork_mutex.unlock();
  unblock_attachments();
}

void ForkRegistration::block_attachments(const World* world) noexcept {
  for (MutatorThread* own = MutatorThread::first_of_this_thread(); own != nullptr;
       own = own->next_of_thread_) {
    if (world != nullptr && &own->world_ != world) continue;
    if ((own->state_.load(std::memory_order_relaxed) & MutatorThread::kBlocked) != 0) continue;
    own->enter_blocked();
    own->blocked_for_fork_ = true;
  }
}

void ForkRegistration::unblock_attachments() noexcept {
  for (MutatorThread* own = MutatorThread::first_of_this_thread(); own != nullptr;
       own = own->next_of_thread_) {
    if (std::exchange(own->blocked_for_fork_, false)) own->leave_blocked();
  }
}

void ForkRegistration::before_fork() noexcept {
  lock_as_blocked();
  for (const Registered& entry : registered()) entry.registration->stop_world();
}

void ForkRegistration::after_fork_in_parent() noexcept {
  for (const Registered& entry : registered()) {
    entry.registration->observer_.after_fork_in_parent();
    entry.registration->restart_world();
  }
  unlock_and_run();
}

void ForkRegistration::after_fork_in_child() noexcept {
  std::erase_if(registered(), [](const Registered& entry) {
    if (!entry.stack_owner || is_this_thread(*entry.stack_owner)) return false;
    for (MutatorThread** link = &MutatorThread::first_of_this_thread(); *link != nullptr;) {
      if (&(*link)->world_ == entry.world) {
        *link = (*link)->next_of_thread_;  // The MutatorThread is still held, and stays so.
      } else {
        link = &(*link)->next_of_thread_;
      }
    }
    return true;
  });
  for (const Registered& entry : registered()) {
    entry.registration->drop_other_threads();
    entry.registration->observer_.after_fork_in_child();
    entry.registration->restart_world();
  }
  unlock_and_run();
  // From here on, the first safepoint of any thread resumes the collector.
  for (const Registered& entry : registered()) {
    World& world = entry.registration->world_;
    world.active_ = false;
    world.to_resume_ = &entry.registration->observer_;
    Coordinator(world, nullptr).request_safepoints();
  }
}

void ForkRegistration::stop_world() noexcept {
  coordinator_.emplace(world_, nullptr).hold_threads();
  observer_.before_fork(world_.threads_);
  for (MutatorThread* thread : world_.threads_) {
    if (is_this_thread(thread->owner_)) continue;
    others_.push_back({thread, thread->stack, machine_stack_of(thread->owner_)});
  }
  // Blocked and unattached threads take these locks too, so stopping the mutators doesn't free
  // them.
  world_.pauses_mutex_.lock();
  world_.stacks_.mutex_.lock();
  world_.globals_.mutex_.lock();
}

void ForkRegistration::drop_other_threads() noexcept {
  world_.to_resume_ = nullptr;
  for (const OtherThread& other : others_) {
    if (other.roots != nullptr) drop_roots(*other.roots);
    std::erase(world_.threads_, other.thread);
  }
  // A parked task may have roots in a missing thread's frames, which the next new thread reuses.
  for (std::size_t index = 0; !others_.empty() && index < world_.stacks_.size(); ++index) {
    RootStack& stack = world_.stacks_[index];
    if (!stack.machine_stack.empty() || stack.top == &stack.argument) continue;
    const auto holds_it = [&](const OtherThread& other) {
      return lies_in(other.machine_stack, stack.top);
    };
    if (std::ranges::any_of(others_, holds_it)) drop_roots(stack);
  }
}

void ForkRegistration::restart_world() noexcept {
  world_.globals_.mutex_.unlock();
  world_.stacks_.mutex_.unlock();
  world_.pauses_mutex_.unlock();
  others_.clear();
  if (MutatorThread* last_asleep = coordinator_->release_threads()) last_asleep->wake();
  coordinator_.reset();
}

}  // namespace tare
