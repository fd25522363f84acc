#include "workloads/fibers/context.h"

#include <cxxabi.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdlib>
#include <cstring>

#include "workloads/fibers/sanitizers.h"

#ifdef TARE_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef TARE_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace tare::fibers {

namespace fcontext = boost::context::detail;

// Tells the sanitizers about both sides of a switch. These functions are always inlined, because
// ThreadSanitizer would charge their return to the other stack.
struct ContextSwitch {
  [[gnu::always_inline]] static void depart([[maybe_unused]] void** fake_stack,
                                            [[maybe_unused]] Context& to) noexcept {
#ifdef TARE_ASAN
    __sanitizer_start_switch_fiber(fake_stack, to.stack_bottom_, to.stack_bytes_);
#endif
#ifdef TARE_TSAN
    if (to.sanitizer_state_ == nullptr) to.sanitizer_state_ = __tsan_create_fiber(0);
    __tsan_switch_to_fiber(to.sanitizer_state_, 0);
#endif
  }

  [[gnu::always_inline]] static void arrive([[maybe_unused]] Context& at, Context& from,
                                            fcontext::transfer_t transfer) noexcept {
#ifdef TARE_ASAN
    __sanitizer_finish_switch_fiber(at.sanitizer_state_, &from.stack_bottom_, &from.stack_bytes_);
#endif
    from.stopped_at_ = transfer.fctx;
  }

  static void start(fcontext::transfer_t transfer) noexcept {
    Context& fiber = *static_cast<Context*>(transfer.data);
    arrive(fiber, *fiber.thread_, transfer);
    fiber.entry_(fiber.argument_);
  }
};

Context::~Context() {
  if (entry_ == nullptr) return;
#ifdef TARE_ASAN
  // The outermost frames never returned, so their red zones are still poisoned.
  __asan_unpoison_memory_region(stack_bottom_, stack_bytes_);
#endif
#ifdef TARE_TSAN
  if (sanitizer_state_ != nullptr) __tsan_destroy_fiber(sanitizer_state_);
#endif
}

void Context::adopt_thread() noexcept {
  thread_exceptions_ = abi::__cxa_get_globals();
#ifdef TARE_TSAN
  sanitizer_state_ = __tsan_get_current_fiber();
#endif
}

void Context::prepare(std::span<std::byte> stack, Entry entry, void* argument) noexcept {
  entry_ = entry;
  argument_ = argument;
  stack_bottom_ = stack.data();
  stack_bytes_ = stack.size();
  stopped_at_ =
      fcontext::make_fcontext(stack.data() + stack.size(), stack.size(), &ContextSwitch::start);
}

void Context::run(Context& fiber) noexcept {
  std::memcpy(static_cast<void*>(&exceptions_), thread_exceptions_, sizeof(Exceptions));
  std::memcpy(thread_exceptions_, &fiber.exceptions_, sizeof(Exceptions));
  fiber.thread_ = this;
  ContextSwitch::depart(&sanitizer_state_, fiber);
  ContextSwitch::arrive(*this, fiber, fcontext::jump_fcontext(fiber.stopped_at_, &fiber));
  std::memcpy(static_cast<void*>(&fiber.exceptions_), thread_exceptions_, sizeof(Exceptions));
  std::memcpy(thread_exceptions_, &exceptions_, sizeof(Exceptions));
}

void Context::suspend() noexcept {
  ContextSwitch::depart(&sanitizer_state_, *thread_);
  const fcontext::transfer_t transfer = fcontext::jump_fcontext(thread_->stopped_at_, nullptr);
  ContextSwitch::arrive(*this, *thread_, transfer);  // thread_ may have changed.
}

void Context::exit() noexcept {
  ContextSwitch::depart(nullptr, *thread_);
  fcontext::jump_fcontext(thread_->stopped_at_, nullptr);
  std::abort();
}

}  // namespace tare::fibers
