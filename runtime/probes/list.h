// Every probe, as X(name, number of arguments). Names and arguments follow Julia's where it has
// the probe, so that its scripts carry over.
#pragma once

// clang-format off
#define TARE_PROBE_LIST(X)                                                                     \
  X(gc__begin, 0)           /* A cycle starts; its first pause is about to be requested. */    \
  X(gc__stop_the_world, 0)  /* Every mutator has stopped, for the cycle's first pause. */      \
  X(gc__mark__begin, 0)                                                                        \
  X(gc__mark_end, 2)        /* Bytes marked; bytes of permanent objects, of which none. */     \
  X(gc__sweep_begin, 1)     /* 1 for a full collection. */                                     \
  X(gc__sweep_end, 0)                                                                          \
  X(gc__end, 0)             /* The cycle is over, sweeping included. */                        \
  X(rt__new__task, 2)       /* Parent task; child task. */                                     \
  X(rt__start__task, 1)     /* Task: it runs for the first time. */                            \
  X(rt__run__task, 1)       /* Task: this thread switches to it. */                            \
  X(rt__pause__task, 1)     /* Task: this thread switches away from it. */                     \
  X(rt__finish__task, 1)    /* Task: it has returned. */
// clang-format on
