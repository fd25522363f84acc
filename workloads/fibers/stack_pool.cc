#include "workloads/fibers/stack_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "runtime/base/cpu.h"

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#include "runtime/base/kernel_files.h"
#else
#define VALGRIND_STACK_REGISTER(start, end) 0U
#define VALGRIND_STACK_DEREGISTER(id) static_cast<void>(id)
#endif

namespace tare::fibers {
namespace {

constexpr int kGuardInstall = 102;  // MADV_GUARD_INSTALL, which older C libraries don't name.
constexpr std::size_t kMostStacksPerSlab = 256;
// Stacks start at this many different offsets in a page. With one, the hot frames of all fibers
// would compete for the same few cache sets.
constexpr std::size_t kColours = 32;

std::size_t spare_mappings() {
  const auto limit = number_in_file("/proc/sys/vm/max_map_count");
  if (!limit) return 32'768;  // Half of the kernel's default limit.
  return *limit - std::min<std::size_t>(*limit, count_own_mappings());
}

}  // namespace

StackPool::StackPool(std::size_t stack_bytes, Guard best)
    : page_bytes_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      stride_bytes_(((stack_bytes + page_bytes_ - 1) / page_bytes_ + 1) * page_bytes_),
      best_(best) {}

StackPool::~StackPool() {
  // Newest first, which is the order of Valgrind's list.
  for (; !stacks_.empty(); stacks_.pop_back()) {
    VALGRIND_STACK_DEREGISTER(stacks_.back().valgrind_id);
  }
  for (const std::span<std::byte> slab : slabs_) munmap(slab.data(), slab.size());
}

Stack& StackPool::acquire() {
  const std::lock_guard lock(mutex_);
  if (released_.empty()) return carve();
  Stack& stack = *released_.back();
  released_.pop_back();
  return stack;
}

void StackPool::release(Stack& stack) noexcept {
  if (stack.guard == Guard::kChecked &&
      std::any_of(stack.memory.data() - page_bytes_, stack.memory.data(),
                  [](std::byte value) { return value != std::byte{0}; })) {
    std::fputs("a fiber overflowed its stack\n", stderr);
    std::abort();
  }
  stack.occupant = nullptr;
  const std::lock_guard lock(mutex_);
  released_.push_back(&stack);
}

Stack& StackPool::carve() {
  if (uncarved_.empty()) map_slab();
  if (released_.capacity() == stacks_.size()) released_.reserve(2 * stacks_.size() + 1);
  const std::size_t colour_bytes = stacks_.size() % kColours * kCacheLineBytes;
  Stack& stack = stacks_.emplace_back(
      Stack{.pool = this,
            .memory = uncarved_.subspan(page_bytes_, stride_bytes_ - page_bytes_ - colour_bytes),
            .guard = guard(uncarved_.data())});
  uncarved_ = uncarved_.subspan(stride_bytes_);
  stack.valgrind_id = VALGRIND_STACK_REGISTER(&stack.memory.front(), &stack.memory.back());
  return stack;
}

void StackPool::map_slab() {
  const std::size_t bytes =
      std::clamp<std::size_t>(stacks_.size(), 1, kMostStacksPerSlab) * stride_bytes_;
  slabs_.reserve(slabs_.size() + 1);
  void* slab = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (slab == MAP_FAILED) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(),
                            "no room for more than " + std::to_string(stacks_.size()) + " fibers");
  }
  madvise(slab, bytes, MADV_NOHUGEPAGE);  // Or touching one page would commit 2 MiB.
  uncarved_ = slabs_.emplace_back(static_cast<std::byte*>(slab), bytes);
}

Guard StackPool::guard(std::byte* page) {
  if (best_ == Guard::kRegion) {
    if (madvise(page, page_bytes_, kGuardInstall) == 0) return best_;
    best_ = Guard::kProtected;
  }
  if (best_ == Guard::kProtected) {
    if (!protections_left_) protections_left_ = spare_mappings() / 2 / 2;
    if (*protections_left_ > 0 && mprotect(page, page_bytes_, PROT_NONE) == 0) {
      --*protections_left_;
      return best_;
    }
    best_ = Guard::kChecked;
  }
  return best_;
}

}  // namespace tare::fibers
