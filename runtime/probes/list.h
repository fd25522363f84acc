// Every probe, as X(name, number of arguments). The first 23 are Julia's, with its names and
// arguments, so that its scripts carry over. A worker's index stands for Julia's thread state.
#pragma once

// clang-format off
#define TARE_PROBE_LIST(X)                                                                         \
  X(gc__begin, 0)           /* A cycle starts; its first pause is about to be requested. */        \
  X(gc__stop_the_world, 0)  /* Every mutator has stopped, for the cycle's first pause. */          \
  X(gc__mark__begin, 0)                                                                            \
  X(gc__mark_end, 2)        /* Bytes marked; bytes of permanent objects, of which none. */         \
  X(gc__sweep_begin, 1)     /* 1 for a full collection. */                                         \
  X(gc__sweep_end, 0)                                                                              \
  X(gc__end, 0)             /* The cycle is over, sweeping included. */                            \
  X(gc__finalizer, 0)       /* This thread has finished running a batch of finalizers. */          \
                                                                                                   \
  X(rt__run__task, 1)       /* Task: this thread switches to it. */                                \
  X(rt__pause__task, 1)     /* Task: this thread switches away from it. */                         \
  X(rt__new__task, 2)       /* Parent task; child task. */                                         \
  X(rt__start__task, 1)     /* Task: it runs for the first time. */                                \
  X(rt__finish__task, 1)    /* Task: it has returned. */                                           \
  X(rt__start__process__events, 1)   /* The task that last ran here: this worker polls. */         \
  X(rt__finish__process__events, 1)  /* Likewise: it has queued what the poller gave. */           \
                                                                                                   \
  X(rt__taskq__insert, 2)   /* Worker; the task that it makes runnable. */                         \
  X(rt__taskq__get, 2)      /* Worker; the task that it took from a queue. */                      \
                                                                                                   \
  X(rt__sleep__check__wake, 2)         /* Worker that this thread wakes; 1, for asleep. */         \
  X(rt__sleep__check__wakeup, 1)       /* Worker: it woke by itself, for a timer. */               \
  X(rt__sleep__check__sleep, 1)        /* Worker: it found nothing, and tries to sleep. */         \
  X(rt__sleep__check__taskq__wake, 1)  /* Worker: kept awake by another's or the shared queue. */  \
  X(rt__sleep__check__task__wake, 1)   /* Worker: kept awake by timers now in its queue. */        \
  X(rt__sleep__check__uv__wake, 1)     /* Worker: woken, or kept awake, by the poller. */          \
                                                                                                   \
  X(gc__pause__begin, 1)    /* 0 for a cycle's first pause, 1 for a later: it is requested. */     \
  X(gc__pause__stopped, 2)  /* Nanoseconds since the request; the last task to stop, or 0. */      \
  X(gc__pause__end, 2)      /* Live bytes; used bytes. The mutators have been released. */         \
  X(gc__assist__begin, 1)   /* Task: it starts marking to pay for its allocation. */               \
  X(gc__assist__end, 2)     /* Task; the work that it did. */                                      \
  X(gc__background__begin, 0)  /* A collector's thread, or an idle one, starts some work, */       \
  X(gc__background__end, 0)    /* and ends it. */                                                  \
  X(gc__lazy__sweep__begin, 0) /* An allocating thread starts sweeping to find room, */            \
  X(gc__lazy__sweep__end, 0)   /* and stops. */                                                    \
  X(gc__stall__begin, 0)       /* An allocation starts waiting for a cycle to free memory, */      \
  X(gc__stall__end, 0)         /* and stops. */
// clang-format on
