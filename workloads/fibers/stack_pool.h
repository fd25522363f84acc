// Machine stacks for fibers: carved from large mappings, reused, and touched only where used.
//
// Below each stack lies a guard page. Linux 6.13 can install one without splitting the mapping
// (kRegion). Older kernels need mprotect (kProtected), which costs two of the process's
// vm.max_map_count mappings per stack, so the pool spends at most half of those that are left.
// Later stacks keep the page as an unprotected gap (kChecked): if an overflow wrote to it, the
// process aborts when the stack is released.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace tare::fibers {

class FiberCore;
class StackPool;

enum class Guard : std::uint8_t { kRegion, kProtected, kChecked };

struct Stack {
  StackPool* pool = nullptr;
  std::span<std::byte> memory;
  Guard guard = Guard::kChecked;
  unsigned valgrind_id = 0;
  FiberCore* occupant = nullptr;
};

class StackPool {
 public:
  // `best` is the first kind of guard to try.
  explicit StackPool(std::size_t stack_bytes, Guard best = Guard::kRegion);
  ~StackPool();
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;

  // Throws std::system_error if the system has no room.
  Stack& acquire();
  void release(Stack& stack) noexcept;

  // Every stack ever made. Not safe concurrently with acquire.
  std::deque<Stack>& stacks() noexcept { return stacks_; }

 private:
  Stack& carve();
  void map_slab();
  Guard guard(std::byte* page);

  const std::size_t page_bytes_;
  const std::size_t stride_bytes_;  // A guard page and a stack.

  std::mutex mutex_;  // Guards the rest.
  Guard best_;
  std::optional<std::size_t> protections_left_;
  std::vector<std::span<std::byte>> slabs_;
  std::span<std::byte> uncarved_;
  std::deque<Stack> stacks_;
  std::vector<Stack*> released_;  // Has room for every stack.
};

}  // namespace tare::fibers
