#include "collectors/heap/verifier.h"

#include <cstdio>
#include <cstdlib>

namespace tare::gc {
namespace {

// What is wrong with a reachable pointer, or null.
const char* fault_of(const Space& space, const void* object) noexcept {
  const AddressMap& map = space.map();
  if (map.offset_of(object) >= space.touched_pages() * kPageBytes) return "is outside the heap";
  const PageInfo& page = map.page_of(object);
  if (load_mark(map.mark_of(object, page)) == kFree) return "is free: it was freed";
  return space.is_black(object) ? nullptr : "was not marked";
}

// Whether a pointer may be one past the end of a packed struct that is alive.
bool ends_marked_struct(const Space& space, const void* address) noexcept {
  const AddressMap& map = space.map();
  if (map.offset_of(address) >= space.touched_pages() * kPageBytes) return false;
  const PageInfo& page = map.page_of(address);
  return space.holds_packed_structs(page) && map.start_of_object(address, page) == address &&
         map.index_in_span(address, page) != 0 &&
         (load_mark(map.mark_of(address, page) - 1) & space.colours().black()) != 0;
}

[[noreturn]] void report_fault(const Space& space, const char* fault, void** slot,
                               const void* parent, TaskId task) noexcept {
  std::fprintf(stderr, "tare: heap verification failed in cycle %llu: object %p %s; ",
               static_cast<unsigned long long>(space.cycles_begun()), *slot, fault);
  if (parent != nullptr) {
    std::fprintf(stderr, "its parent is object %p of %llu bytes, at offset %td\n", parent,
                 static_cast<unsigned long long>(space.map().page_of(parent).object_bytes),
                 reinterpret_cast<const char*>(slot) - static_cast<const char*>(parent));
  } else if (task != kNoTask) {
    std::fprintf(stderr, "its parent is a root of task %llu\n",
                 static_cast<unsigned long long>(task));
  } else {
    std::fputs("its parent is a global, a weak reference or a finalizer\n", stderr);
  }
  std::abort();
}

}  // namespace

void verify_marks(World& world, const Space& space, const References& references) noexcept {
  const AddressMap& map = space.map();
  std::vector<bool> seen(space.touched_pages() * kMarksPerPage);
  std::vector<void*> unscanned;
  const auto check = [&](void** slot, const void* parent, TaskId task) {
    if (*slot == nullptr) return;
    if (const char* fault = fault_of(space, *slot)) {
      if (ends_marked_struct(space, *slot)) return;
      report_fault(space, fault, slot, parent, task);
    }
    void* object = map.start_of_object(*slot, map.page_of(*slot));
    const std::size_t index = map.offset_of(object) / kLeastObjectBytes;
    if (seen[index]) return;
    seen[index] = true;
    unscanned.push_back(object);
  };

  for (std::size_t index = 0; index < world.stacks().size(); ++index) {
    RootStack& stack = world.stacks()[index];
    const TaskId task = stack.task.load(std::memory_order_relaxed);
    stack.for_each_slot([&](void** slot) { check(slot, nullptr, task); });
  }
  world.globals().for_each_slot([&](void** slot) { check(slot, nullptr, kNoTask); });
  references.for_each_kept([&](void* object) { check(&object, nullptr, kNoTask); });
  while (!unscanned.empty()) {
    void* object = unscanned.back();
    unscanned.pop_back();
    const PageInfo& page = map.page_of(object);
    if (page.layout == nullptr) continue;
    page.layout->for_each_slot(object, page.object_bytes,
                               [&](void** slot) { check(slot, object, kNoTask); });
  }
}

}  // namespace tare::gc
