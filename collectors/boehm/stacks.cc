#include "collectors/boehm/stacks.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <stdexcept>

#include "collectors/boehm/library.h"
#include "runtime/base/memory.h"

namespace tare::boehm {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread this_thread;
Thread* first_thread = nullptr;  // Guarded by the library's lock.
struct sigaction library_handler;

void on_stop_signal(int signal, siginfo_t* info, void* context) {
  this_thread.stopped_at.store(static_cast<std::byte*>(__builtin_frame_address(0)));
  library_handler.sa_sigaction(signal, info, context);
}

// The used part of the stack that a stopped thread is on. The fiber that the thread entered last
// may have moved on or finished, but then its stack cannot contain this thread's stack pointer.
std::span<std::byte> stack_in_use(const Thread& thread) noexcept {
  std::byte* const pointer = thread.stopped_at.load();
  if (const RootStack* task = thread.last_entered.load(std::memory_order_relaxed)) {
    const std::span<std::byte> fiber = task->machine_stack;
    if (lies_in(fiber, pointer)) return {pointer, fiber.data() + fiber.size()};
  }
  return {pointer, thread.own_bottom};
}

// Copies a slot. Returns false, rather than faulting, if the address is invalid.
bool read_slot(RootSlot* address, RootSlot& into) noexcept {
  for (const Thread* thread = first_thread; thread != nullptr; thread = thread->next) {
    const std::span<std::byte> stack = stack_in_use(*thread);
    if (!lies_in(stack.first(stack.size() - sizeof(RootSlot) + 1), address)) continue;
    into = *address;
    return true;
  }
  const iovec to{&into, sizeof into};
  const iovec from{address, sizeof into};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof into;
}

}  // namespace

Thread& Thread::attach() {
  Thread& thread = this_thread;
  if (thread.attachments == 0) {
    GC_stack_base base{};
    if (GC_get_stack_base(&base) != GC_SUCCESS) {
      throw std::runtime_error("libgc cannot find this thread's stack");
    }
    GC_register_my_thread(&base);
    thread.handle = GC_get_my_stackbottom(&base);
    thread.own_bottom = static_cast<std::byte*>(base.mem_base);
    with_library_lock([&] { thread.next = std::exchange(first_thread, &thread); });
  }
  ++thread.attachments;
  return thread;
}

void Thread::detach() noexcept {
  if (--attachments != 0) return;
  with_library_lock([&] {
    const GC_stack_base base{own_bottom};
    GC_set_stackbottom(handle, &base);
    Thread** link = &first_thread;
    while (*link != this) link = &(*link)->next;
    *link = next;
  });
  last_entered.store(nullptr, std::memory_order_relaxed);
  GC_unregister_my_thread();
}

void watch_stop_signal() {
  sigaction(GC_get_suspend_signal(), nullptr, &library_handler);
  if ((library_handler.sa_flags & SA_SIGINFO) == 0) {
    throw std::runtime_error("this build of libgc does not stop threads with a signal");
  }
  struct sigaction wrapper = library_handler;
  wrapper.sa_sigaction = on_stop_signal;
  sigaction(GC_get_suspend_signal(), &wrapper, nullptr);
}

RootPusher::~RootPusher() {
  if (!gathered_.empty()) munmap(static_cast<void*>(gathered_.data()), gathered_.size_bytes());
}

void RootPusher::push(World& world, std::span<const Finalization> due) noexcept {
  this_thread.stopped_at.store(static_cast<std::byte*>(__builtin_frame_address(0)));
  for (const Thread* thread = first_thread; thread != nullptr; thread = thread->next) {
    const std::span<std::byte> stack = stack_in_use(*thread);
    const GC_stack_base base{stack.data() + stack.size()};
    GC_set_stackbottom(thread->handle, &base);
  }
  // libgc calls this only when its mark stack is empty, so the previous range can be overwritten.
  count_ = 0;
  const auto add_slot = [this](void** slot) { add(*slot); };
  for (std::size_t index = 0; index < world.stacks().size(); ++index) {
    RootStack& stack = world.stacks()[index];
    if (stack.collector_word.load(std::memory_order_relaxed) == kParked) {
      stack.for_each_slot(add_slot);
    } else {
      add_running(stack);
    }
  }
  world.globals().for_each_slot(add_slot);
  for (const Finalization& finalization : due) add(finalization.object);
  GC_push_all(static_cast<void*>(gathered_.data()), static_cast<void*>(gathered_.data() + count_));
}

void RootPusher::add(void* object) noexcept {
  if (object == nullptr) return;
  if (count_ == gathered_.size()) {
    const std::size_t size = std::max<std::size_t>(2 * count_, 4096);
    void* memory = count_ == 0
                       ? mmap(nullptr, size * sizeof object, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                       : mremap(static_cast<void*>(gathered_.data()), gathered_.size_bytes(),
                                size * sizeof object, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED) GC_abort_on_oom();
    gathered_ = {static_cast<void**>(memory), size};
  }
  gathered_[count_++] = object;
}

// Adds the roots of a running task. libgc's own scan finds every Root that is a local variable, so
// this is for the argument slot and for a Root kept elsewhere. The task may have been stopped half
// way through linking a Root, so the chain can lead anywhere, even round a cycle. A false root is
// harmless.
void RootPusher::add_running(RootStack& stack) noexcept {
  add(stack.argument.object);
  const RootSlot* landmark = nullptr;
  RootSlot slot{.below = stack.top};
  for (std::size_t step = 1; slot.below != &stack.argument && slot.below != landmark; ++step) {
    if (std::has_single_bit(step)) landmark = slot.below;
    if (!read_slot(slot.below, slot)) return;
    add(slot.object);
  }
}

}  // namespace tare::boehm
