// The collectors' checks. harness/conformance/suite.h explains the columns.
#pragma once

#include "harness/conformance/collectors/erased.h"

// clang-format off
#define TARE_COLLECTOR_CHECKS(X)                                                                   \
  X(zeroing, "", 120,                                                                              \
    "A new object of any size is all zeroes, even where a dead one lay.")                          \
  X(alignment, "", 120,                                                                            \
    "Objects of any size are aligned to a word, before and after a collection.")                   \
  X(objects_are_disjoint, "", 120,                                                                 \
    "Objects of any size keep every byte, whatever is written to their neighbours.")               \
  X(impossible_allocation, "", 120,                                                                \
    "A request that no machine could meet throws OutOfMemory, and the heap stays usable.")         \
  X(allocation_is_a_safepoint, "", 120,                                                            \
    "A thread that does nothing but allocate reaches a safepoint within 32,768 small objects.")    \
  X(threads_allocate_at_once, "", 300,                                                             \
    "Threads that are interrupted anywhere in an allocation never get the same memory.")           \
  X(pointer_fields, "", 120,                                                                       \
    "Each pointer that a layout declares keeps its object, up to a struct's 64th word.")           \
  X(integers_unchanged, "", 120,                                                                   \
    "An integer that looks like an address is never changed.")                                     \
  X(long_arrays, "", 120,                                                                          \
    "Every element of an array of any length keeps all that it leads to.")                         \
  X(long_list, "", 300,                                                                            \
    "A list of 10 million nodes survives a collection.")                                           \
  X(bulk_copy, "", 120,                                                                            \
    "Copying pointers gives what memmove would, however the ranges overlap.")                      \
  X(old_to_young, "", 120,                                                                         \
    "A new object survives when only an old one holds it, whichever thread stored or copied "      \
    "it.")                                                                                         \
  X(random_graph, "", 180,                                                                         \
    "A graph that is changed at random always matches a model of it, sharing included.")           \
  X(random_graph_on_threads, "", 180,                                                              \
    "A graph that three threads change in turn, while the others allocate, matches its model.")    \
  X(global_roots, "", 120,                                                                         \
    "A global keeps its object and follows it, as globals come and go.")                           \
  X(parked_fiber, "", 120,                                                                         \
    "An object survives when its only root is on a parked fiber, or is the argument of one "       \
    "yet to start.")                                                                               \
  X(blocked_call, "", 180,                                                                         \
    "A thread in a blocking call holds up no collection, and keeps its roots.")                    \
  X(late_task, "", 120,                                                                            \
    "A pause that waits for a task's safepoint counts the wait, and names the task.")              \
  X(pinning, "", 120,                                                                              \
    "An object stays in place, with its fields traced, until it is unpinned as often as it "       \
    "was pinned.")                                                                                 \
  X(addresses_stay, "", 120,                                                                       \
    "No object moves unless the collector declares `moving`.")                                     \
  X(hide_in_objects, "", 120,                                                                      \
    "A pointer moved from one object to another during marking keeps its target.")                 \
  X(hide_by_copy, "", 120,                                                                         \
    "A pointer that bulk copies move and erase during marking keeps its target.")                  \
  X(hide_on_stack, "", 120,                                                                        \
    "A pointer moved between the heap and a running task's roots during marking keeps its "        \
    "target.")                                                                                     \
  X(hide_in_globals, "", 120,                                                                      \
    "A pointer moved into or out of a global during marking keeps its target.")                    \
  X(hide_in_channels, "", 120,                                                                     \
    "A pointer sent through a channel during marking keeps its target.")                           \
  X(hide_in_new_fiber, "", 120,                                                                    \
    "A pointer given to a new fiber during marking keeps its target.")                             \
  X(hide_by_resumed_fiber, "", 120,                                                                \
    "A pointer that a fiber stores and drops, on resuming during marking, keeps its target.")      \
  X(hide_by_exiting_thread, "", 120,                                                               \
    "A pointer moved during marking by a thread that then exits keeps its target.")                \
  X(hide_before_stack_scan, "", 180,                                                               \
    "A pointer stored and dropped just after a cycle's first pause keeps its target.")             \
  X(hide_at_termination, "", 180,                                                                  \
    "A pointer moved while another thread is ending the marking keeps its target.")                \
  X(allocation_during_marking, "", 120,                                                            \
    "Small and large objects made during marking survive it.")                                     \
  X(young_held_by_old, "generational", 120,                                                        \
    "A young cycle keeps what only an old object holds, whether it was stored, copied, or "        \
    "stored by a thread that has exited.")                                                         \
  X(young_stored_during_marking, "generational", 120,                                              \
    "A young cycle keeps what was made during the marking before, and stored in an object "        \
    "that this made old.")                                                                         \
  X(young_held_by_newest, "generational", 120,                                                     \
    "A young cycle keeps what a thread stored in its own newest object, after that had grown "     \
    "old.")                                                                                        \
  X(hide_in_young_marking, "generational", 120,                                                    \
    "A pointer moved from one young object to another during a young marking keeps its "           \
    "target.")                                                                                     \
  X(young_cycle_frees_young, "generational", 120,                                                  \
    "A young cycle frees nine tenths of the young garbage, in under half of a full cycle's "       \
    "steps.")                                                                                      \
  X(collections_past_wrap, "", 120,                                                                \
    "In each of up to 66,000 collections, new objects survive, and so do old ones that only "      \
    "they hold.")                                                                                  \
  X(unrequested_collections_past_wrap, "reclaims", 120,                                            \
    "The same holds in each of up to 300 collections that allocation brings on.")                  \
  X(new_stacks_past_wrap, "", 120,                                                                 \
    "In each of 300 collections, an object survives whose only root is on a new fiber.")           \
  X(allocations_past_wrap, "", 120,                                                                \
    "Each of 66,000 small objects and 300 large ones, made in a row, has memory of its own.")      \
  X(roots_past_wrap, "", 120,                                                                      \
    "66,000 globals, as many roots of one task, and 65,536 pointers to one object all keep "       \
    "their objects.")                                                                              \
  X(pins_past_wrap, "", 120,                                                                       \
    "66,000 objects may be pinned at once, and one may be pinned 65,537 times.")                   \
  X(mutators_past_wrap, "", 120,                                                                   \
    "300 threads, and up to 66,000 mutators, may follow each other, and their objects outlive "    \
    "them.")                                                                                       \
  X(frees_garbage, "reclaims", 120,                                                                \
    "Two requested collections free nine tenths of what has become unreachable, at any size.")     \
  X(frees_cycles, "reclaims", 120,                                                                 \
    "Two requested collections free nine tenths of unreachable cycles.")                           \
  X(frees_dropped_roots, "reclaims", 120,                                                          \
    "Destroyed globals, ended pins and finished fibers keep nothing.")                             \
  X(reuses_memory, "reclaims", 180,                                                                \
    "With regular collections, the process grows by less than half of the garbage that it "        \
    "makes.")                                                                                      \
  X(sparse_survivors, "reclaims", 180,                                                             \
    "A few survivors of each of many sizes keep less than half of the memory that those sizes"     \
    " took.")                                                                                      \
  X(integers_keep_nothing, "precise,reclaims", 120,                                                \
    "An address held as an integer, in an object or on the stack, keeps nothing alive.")           \
  X(interior_pointers, "interior_pointers", 120,                                                   \
    "A root, global or field that points to any byte of an object keeps all of it, and "           \
    "start_of finds it.")                                                                          \
  X(finalizer_runs_once, "finalizers", 120,                                                        \
    "The finalizer of an unreachable object runs once, even if it lies on a cycle.")               \
  X(finalizer_spares_live, "finalizers", 120,                                                      \
    "An object that is kept alive is not finalized, even if it gets its finalizer during "         \
    "marking.")                                                                                    \
  X(finalizer_keeps_referents, "finalizers", 120,                                                  \
    "An object and all that it leads to stay whole until its finalizer runs, and after it if "     \
    "resurrected.")                                                                                \
  X(finalizers_past_wrap, "finalizers", 120,                                                       \
    "The finalizers of 66,000 objects each run once.")                                             \
  X(weak_follows_and_clears, "weak_references", 120,                                               \
    "A weak reference gives its target while that lives, and null afterwards.")                    \
  X(weak_references_past_wrap, "weak_references", 120,                                             \
    "66,000 weak references each give their target while that lives, and null afterwards.")        \
  X(weak_reference_may_die, "weak_references", 120,                                                \
    "The memory of a dead weak reference is left alone when its target dies.")                     \
  X(weak_read_during_marking, "weak_references", 120,                                              \
    "A weak read during marking gives either null, for good, or an object that survives.")         \
  X(weak_read_at_termination, "weak_references", 180,                                              \
    "A weak read made while another thread is ending the marking gives null or an object that"     \
    " survives.")                                                                                  \
  X(weak_cleared_before_finalizer, "weak_references,finalizers", 120,                              \
    "Weak references to an object, and to what only it holds, are null before its finalizer "      \
    "runs, and stay so.")                                                                          \
  X(heap_goal, "heap_goal", 180,                                                                   \
    "The heap in use stays within a quarter of the goal that the headroom sets, plus 8 MiB.")      \
  X(heap_limit, "heap_limit", 180,                                                                 \
    "A filling heap throws OutOfMemory between a quarter of its limit and the limit, and the "     \
    "process grows by little more.")                                                               \
  X(near_heap_limit, "heap_limit,reclaims", 180,                                                   \
    "A nearly full heap either makes progress or throws OutOfMemory, without collecting on "       \
    "and on, and recovers.")                                                                       \
  X(marks_concurrently, "concurrent", 180,                                                         \
    "Less than half of the work of a cycle is done in its pauses.")                                \
  X(idle_fibers, "short_pauses", 300,                                                              \
    "100,000 idle fibers add less to a pause than a quarter of what visiting their roots "         \
    "takes.")                                                                                      \
  X(huge_array, "short_pauses", 300,                                                               \
    "Marking an array of 1 GiB of pointers stalls no thread for a third of the cycle's work.")     \
  X(fully_live_heap, "short_pauses", 300,                                                          \
    "While a heap grows with nothing to free, no allocation does a quarter of a cycle's work.")
// clang-format on

namespace tare::conformance::collectors {

using Tested = CollectorPlugin;
TARE_COLLECTOR_CHECKS(TARE_DECLARE_CHECK)

}  // namespace tare::conformance::collectors
