#include "collectors/boehm/library.h"

#include <initializer_list>
#include <mutex>

#include "collectors/boehm/stacks.h"

namespace tare::boehm {
namespace {

int pointer_kind = 0;
int plain_kind = 0;

void set_up(unsigned cpus) {
  GC_stack_base base{};
  if (GC_get_stack_base(&base) == GC_SUCCESS) GC_set_stackbottom(nullptr, &base);
  GC_set_markers_count(cpus);
  GC_set_all_interior_pointers(1);
  GC_set_handle_fork(1);
  GC_set_no_dls(1);
  GC_INIT();
  GC_clear_roots();  // No static variable is a root.
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_set_disable_automatic_collection(1);  // HeapPolicy decides.
  GC_set_finalize_on_demand(1);
  GC_set_java_finalization(1);  // An object whose finalizer is due keeps its referents alive.
  GC_allow_register_threads();

  // The built-in kinds won't do. With interior pointers on, NORMAL leaves an object's last word
  // unscanned, as padding; and PTRFREE isn't cleared.
  pointer_kind = static_cast<int>(GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1));
  plain_kind = static_cast<int>(GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 0, 1));
  // The library sweeps a kind's partly dead blocks only once it has made a single object of that
  // kind. GC_generic_malloc_many doesn't count.
  for (const int kind : {pointer_kind, plain_kind}) GC_free(GC_generic_malloc(1, kind));

  watch_stop_signal();
  GC_unregister_my_thread();  // This thread registers again if it attaches, like any other.
}

}  // namespace

void start_library(unsigned cpus) {
  static std::once_flag once;
  std::call_once(once, set_up, cpus);
  GC_start_mark_threads();  // Every time, since a forked child has no marker threads.
}

int object_kind(bool has_pointers) noexcept { return has_pointers ? pointer_kind : plain_kind; }

void with_library_lock(FunctionRef<void()> action) {
  const auto call = [](void* function) -> void* {
    (*static_cast<FunctionRef<void()>*>(function))();
    return nullptr;
  };
  GC_call_with_alloc_lock(call, &action);
}

}  // namespace tare::boehm
