#pragma once

#include <cstddef>
#include <span>

namespace tare::fibers {

// A machine stack and the place where it stopped. A switch notifies the sanitizers. It also swaps
// the C++ runtime's record of exceptions in flight, which would otherwise belong to the thread.
class Context {
 public:
  using Entry = void (*)(void* argument) noexcept;

  Context() = default;
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Makes this stand for the calling thread's own stack.
  void adopt_thread() noexcept;
  // Makes this context's first run call `entry` on `stack`. `entry` must end by calling exit().
  void prepare(std::span<std::byte> stack, Entry entry, void* argument) noexcept;

  // Called on a thread's context. Returns when `fiber` suspends or exits.
  void run(Context& fiber) noexcept;
  // Called on the running fiber's context. It may return on another thread.
  void suspend() noexcept;
  [[noreturn]] void exit() noexcept;

 private:
  friend struct ContextSwitch;

  // __cxa_eh_globals, as the Itanium C++ ABI lays it out.
  struct Exceptions {
    void* caught = nullptr;
    unsigned int uncaught = 0;
  };

  void* stopped_at_ = nullptr;
  Context* thread_ = nullptr;  // For a fiber: the context of the thread that is running it.
  Exceptions exceptions_;      // A fiber's exceptions in flight, while it is suspended.
  void* thread_exceptions_ = nullptr;
  Entry entry_ = nullptr;
  void* argument_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* sanitizer_state_ = nullptr;  // ThreadSanitizer's fiber, or AddressSanitizer's fake stack.
};

}  // namespace tare::fibers
