// The tracers' checks: harness/conformance/suite.h explains the columns.
#pragma once

#include "harness/conformance/tracers/any_tracer.h"

#define TARE_TRACER_CHECKS(X)                                                                     \
  X(starts_empty, "", 120,                                                                        \
    "A new tracer reads back no event and no loss, even after another has run in its process.")   \
  X(odd_budgets, "", 120,                                                                         \
    "The least budget, and one that is no round number, work or are refused with a "              \
    "UsageError.")                                                                                \
  X(catalogue_round_trip, "records", 120,                                                         \
    "Every event of the catalogue comes back with its fields, for a task and for a CPU.")         \
  X(integer_edges, "records", 120,                                                                \
    "Integers of every width come back exactly: zero, the extremes, and around each power of "    \
    "two.")                                                                                       \
  X(float_edges, "records", 120,                                                                  \
    "Floats come back bit for bit, with signed zeros, subnormals and infinities, and a NaN as"    \
    " a NaN.")                                                                                    \
  X(string_lengths, "records", 120, "Strings of every length up to 200 bytes come back whole.")   \
  X(string_bytes, "records", 120,                                                                 \
    "A string may hold any byte but NUL, and may look like a format or like other fields.")       \
  X(strings_are_copied, "records", 120,                                                           \
    "The caller may overwrite a string as soon as emit returns.")                                 \
  X(null_string, "records", 120, "A string whose data is null comes back empty.")                 \
  X(nul_harms_nothing_else, "records", 120,                                                       \
    "A NUL may end its string early, but changes no other field or event.")                       \
  X(embedded_nul, "records,binary_strings", 120, "A string with NULs in it comes back whole.")    \
  X(oversized_string, "records", 120,                                                             \
    "A longer string comes back whole, or cut to 200 bytes or more and marked, "                  \
    "and harms nothing else.")                                                                    \
  X(long_strings, "records,long_strings", 120, "Strings of up to 3,900 bytes come back whole.")   \
  X(reads_back_twice, "records", 120,                                                             \
    "Reading changes nothing: a second read gives the same, and later events add to it.")         \
  X(order_in_task, "records", 120,                                                                \
    "A task's events come back in order, however close together they were.")                      \
  X(order_on_cpu, "records", 120,                                                                 \
    "A CPU's events come back in order when threads take turns on it, a tick of the tracer's "    \
    "clock apart.")                                                                               \
  X(task_attribution, "records", 120,                                                             \
    "Each event belongs to the task last switched to, whatever its ID.")                          \
  X(cpu_attribution, "records", 120,                                                              \
    "A CPU's event belongs to the CPU that the thread is on now.")                                \
  X(task_migration, "records", 120,                                                               \
    "A task that moves between threads and CPUs keeps its events, in order.")                     \
  X(threads_at_once, "records", 120,                                                              \
    "Threads that emit at once lose nothing, and are not mistaken for each other.")               \
  X(thread_churn, "records", 120, "The events of 300 short threads outlive them.")                \
  X(client_attribution, "records,clients", 120,                                                   \
    "Each of 300 clients has one ID, and its events come back with its name.")                    \
  X(timestamps_in_resolution, "records", 120,                                                     \
    "An event's time is UTC, and right to within the declared resolution.")                       \
  X(time_never_runs_backwards, "records", 120, "Times never decrease within a task or a CPU.")    \
  X(long_silences, "records", 120,                                                                \
    "Times are right after silences from 4 microseconds to over 2^32 nanoseconds.")               \
  X(batch_times, "records,batches", 120,                                                          \
    "A batch's events all come back in order, and no earlier than the batch began.")              \
  X(loss_is_counted, "records", 120,                                                              \
    "Under overload each missing event is counted as lost, or has aged out and is older than "    \
    "its thread's survivors.")                                                                    \
  X(more_threads_than_room, "records", 120,                                                       \
    "When 96 threads share the least budget, each event is still accounted for.")                 \
  X(aged_out_is_exact, "records,counts_aged_out", 120,                                            \
    "Emitted = readable + aged out + lost, however full the budget is.")                          \
  X(occupied_bytes_are_true, "records", 120,                                                      \
    "The bytes reported cover the readable events' strings, and fit the budget if that is "       \
    "promised.")                                                                                  \
  X(metadata_survives_wraps, "records", 120,                                                      \
    "After 20 budgets of events, the survivors still have their kinds, tasks and times.")         \
  X(clients_survive_wraps, "records,clients", 120,                                                \
    "After 20 budgets of events, the survivors still have their clients' names.")                 \
  X(newest_survive, "records,keeps_newest", 120,                                                  \
    "A thread that overfills the budget loses none at the source, and keeps its newest with "     \
    "no gap.")                                                                                    \
  X(oldest_go_first, "records,shares_budget", 120,                                                \
    "The old events of an idle thread and CPU go before a busy thread's newer ones.")             \
  X(one_thread_fills_budget, "records,shares_budget", 120,                                        \
    "One busy thread can fill two thirds of the budget while others are idle.")                   \
  X(blocked_threads_are_kept, "records,keeps_blocked_threads", 120,                               \
    "A thread's name, open scopes and last event are there after all of its events have aged "    \
    "out.")                                                                                       \
  X(trigger_saves_every_thread, "records,saves_triggers", 120,                                    \
    "A trigger's file has every thread's recent events, even if the budget is then overfilled "   \
    "at once.")                                                                                   \
  X(triggers_are_kept_or_refused, "records,saves_triggers", 120,                                  \
    "Each of 300 triggers is saved or refused, and they leave at most 100 files.")                \
  X(task_events_past_wrap, "records", 120,                                                        \
    "Of 66,000 events of one task, none is misplaced or goes missing uncounted.")                 \
  X(cpu_events_past_wrap, "records", 120,                                                         \
    "Of 66,000 events of one CPU, none is misplaced or goes missing uncounted.")                  \
  X(tasks_past_wrap, "records", 120,                                                              \
    "Through 66,000 switches to new tasks, each event belongs to its own.")                       \
  X(writers_past_wrap, "records", 120,                                                            \
    "Up to 66,000 writers may follow each other on a thread, and each one's event is kept.")      \
  X(pages_past_wrap, "records", 120,                                                              \
    "Order and counts stay right through up to 66,000 pages of 4 KiB, with 300 laps of a small "  \
    "budget and as many reads.")                                                                  \
  X(memory_within_budget, "bounded_memory", 120,                                                  \
    "Under overload, resident memory grows by at most the budget, an eighth more, and 1 MiB.")    \
  X(memory_with_many_threads, "bounded_memory", 120,                                              \
    "Once the budget is full, 128 more threads take under 4 KiB each.")                           \
  X(memory_after_churn, "bounded_memory", 120,                                                    \
    "Once the budget is full, 256 threads that come and go leave at most 1 KiB each.")            \
  X(preemption_in_event, "records", 120,                                                          \
    "A thread may be stopped anywhere in an event while another emits on its CPU.")               \
  X(migration_in_event, "records", 120, "A thread may move to another CPU anywhere in an event.") \
  X(stalled_writer, "records", 120,                                                               \
    "A thread stopped in an event while another overfills the budget corrupts nothing when it"    \
    " goes on.")                                                                                  \
  X(signal_in_event, "signal_safe", 90,                                                           \
    "A signal handler may emit at any instruction of an event, and both come back.")              \
  X(read_during_event, "records,reads_while_running", 120,                                        \
    "A read at any point of another thread's event shows all of that event or none of it.")       \
  X(reads_under_load, "records,reads_while_running", 120,                                         \
    "Reads while a writer wraps the budget give only whole events, in order.")                    \
  X(fork_both_trace, "fork_safe", 90,                                                             \
    "After fork, parent and child each trace, read their own events back, and exit.")             \
  X(fork_in_event, "fork_safe", 90,                                                               \
    "The child can trace even if another thread was in an event at the fork.")                    \
  X(thread_local_destructors, "thread_exit_safe", 120,                                            \
    "Destructors of thread-locals and of pthread keys may attach and emit.")                      \
  X(unloaded_library, "records,survives_unloading", 120,                                          \
    "Events come back after the library that emitted them is unloaded.")                          \
  X(survives_sigsegv, "records,survives_crash", 120,                                              \
    "After a SIGSEGV in the middle of an event, every finished event is read back, and no "       \
    "part of that one.")                                                                          \
  X(survives_sigkill, "records,survives_crash", 120,                                              \
    "After a SIGKILL at any point of an event, every finished event is read back, and nothing"    \
    " torn.")

namespace tare::conformance::tracers {

using Tested = TracerPlugin;
TARE_TRACER_CHECKS(TARE_DECLARE_CHECK)

}  // namespace tare::conformance::tracers
