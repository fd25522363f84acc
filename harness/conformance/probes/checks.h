// The checks of probe sinks, and of the streams of hits that they get. harness/conformance/suite.h
// explains the columns.
#pragma once

#include "harness/conformance/check.h"
#include "harness/conformance/probes/plugin.h"

// clang-format off
#define TARE_PROBE_CHECKS(X)                                                                       \
  X(idle_computes_nothing, "", 120,                                                                \
    "Before a sink is prepared, and once it has finished, no probe computes its arguments.")       \
  X(reports_without_hits, "", 120,                                                                 \
    "After a timed region with no hit, each of its metrics is finite or null with a reason, and "  \
    "each series is rectangular.")                                                                 \
  X(counts_every_hit, "counts_hits", 120,                                                          \
    "Its probe_hits is exactly the hits that it was to hear, from 300 threads, some at once, "     \
    "that exit before the end.")                                                                   \
  X(joins_in_mid_stream, "listens", 60,                                                            \
    "It may hear any stretch of a real stream, with ends that have no beginning and beginnings "   \
    "that have no end.")                                                                           \
  X(fits_a_fiber_stack, "listens", 60,                                                             \
    "Taking a hit uses at most half of a fiber's 64 KiB stack.")                                   \
  X(traces_every_hit, "traces", 60,                                                                \
    "Each of a thread's 66,000 hits becomes one probe_fired event with its probe, thread and "     \
    "whole arguments, in order.")                                                                  \
  X(returns_the_tracer, "traces", 60,                                                              \
    "Only a writer's own thread emits to it, and no writer outlives the loan of the tracer.")      \
  X(attaches_in_mid_run, "listens", 60,                                                            \
    "Attached while threads hit probes, it hears each hit once from then until it is detached.")   \
  X(detaching_awaits_calls, "listens", 60,                                                         \
    "Detaching returns only when every call of on_probe has.")                                     \
  X(phases_in_order, "listens", 60,                                                                \
    "Each cycle of stw and concurrent fires its seven phases once each, in order.")                \
  X(marked_bytes_are_live, "listens", 60,                                                          \
    "gc__mark_end gives the bytes that are reachable, and gc__sweep_begin says that the "          \
    "collection is full.")                                                                         \
  X(pauses_pair, "listens", 60,                                                                    \
    "Each pause fires begin, stopped and end in turn, and says whether it is its cycle's first.")  \
  X(pause_arguments, "listens", 60,                                                                \
    "A pause's probes give the time to safepoint, late task and heap sizes that the runtime "      \
    "recorded.")                                                                                   \
  X(late_task_is_named, "listens", 60,                                                             \
    "When one task holds up a pause, gc__pause__stopped names it.")                                \
  X(assists_and_slices_pair, "listens", 60,                                                        \
    "Assists and background slices begin and end on one thread, and an assist names its task.")    \
  X(finalizer_batches, "listens", 60,                                                              \
    "gc__finalizer fires once after a batch of finalizers, and not for an empty one.")             \
  X(task_life_cycle, "listens", 60,                                                                \
    "A task is made, starts and finishes once each, and between those runs and pauses in turn.")   \
  X(spawn_names_parent, "listens", 60,                                                             \
    "rt__new__task gives the task that spawned, then the task that was spawned.")                  \
  X(running_task_is_named, "listens", 60,                                                          \
    "A task's code runs only between its run and its pause, on the thread that fired both.")       \
  X(queued_before_taken, "listens", 60,                                                            \
    "A task is queued once for each time that it is taken, and both probes name the thread's "     \
    "own worker.")                                                                                 \
  X(wakes_follow_sleeps, "listens", 60,                                                            \
    "A worker is woken only after it has tried to sleep, and at most once for each try.")
// clang-format on

namespace tare::conformance::probes {

using Tested = SinkPlugin;
TARE_PROBE_CHECKS(TARE_DECLARE_CHECK)

}  // namespace tare::conformance::probes
