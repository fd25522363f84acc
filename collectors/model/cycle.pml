/*
 * One cycle of collectors/concurrent, with two mutators, from any heap. The names are
 * those of the C++ code.
 *
 * Objects are numbered from 1, with 0 for null, and have one field. A stack, a barrier buffer and
 * each colour are sets of objects, a bit for each. A stack includes its task's raw pointers.
 *
 * Once tracing has ended, the code drops what a barrier has buffered. Here no task can reach a white
 * object by then, which is asserted, so the buffers stay empty.
 *
 *   -DOBJECTS=2 or 3
 *   -DCHAIN       Start only from a list of three, whose head either task may hold, and store
 *                 only null. It is for termination, and few enough states for a test.
 *   -DINSERTION   barrier=insertion in place of the hybrid barrier.
 *   -DSWITCHING   Thread 1's task parks and resumes; the other uses its roots meanwhile.
 *   -DWITH_GLOBALS  There is a global.
 *   -DWEAK        Thread 1 reads a weak reference; the dead may be revived for their finalizers.
 *   -DYOUNG       New objects are young, and a store to a thread's newest object skips the barrier.
 *                 The cycle starts with any objects old, and with a remembered set that keeps its
 *                 invariant, and must end with one too. With no old object, it is a full cycle.
 *   -DFLAW=...    One of the mistakes below, which must break an assertion.
 *
 * The model is written by hand, so a change to the protocol needs a change here. It checks safety,
 * and not that a cycle ends. Memory is sequentially consistent. A store and its barrier are one
 * step, because no safepoint lies between them and threads that share a field synchronise. The scan
 * of one object or stack is one step too. Only one thread switches tasks or reads the weak
 * reference, and no finalizer is queued. Sweeping, pacing, memory order, forks and pointers past
 * the end of an object are left to the tests, the soaks and ThreadSanitizer.
 */

#define NO_DELETION_SHADE 1
#define NO_GREY_STACK_SHADE 2
#define NO_FLUSH_IN_PAUSE 3
#define NO_RECHECK_IN_PAUSE 4
#define NO_RESCAN 5
#define WHITE_ALLOCATION 6
#define NO_SCAN_BEFORE_RUNNING 7
#define NO_NOTE_OF_CHANGE 8
#define NO_HAND_OFF_SHADE 9
#define NO_WEAK_SHADE 10
#define NO_HANDSHAKE_BEFORE_REVIVING 11
#define NO_REMEMBERED_ROOTS 12
#define WHITE_HOLDER_IS_YOUNG 13
#define NEWEST_OUTLIVES_PAUSE 14
#define NEWEST_SKIPS_GREY_STACK_SHADE 15
#ifndef FLAW
#define FLAW 0
#endif

#ifdef INSERTION
#define HYBRID false
#else
#define HYBRID true
#endif

/* Stacks 0 and 1 are the tasks'. The globals are as the stack of a task that never runs. */
#define GLOBALS 2
#define NO_TASK 3
#define UNSCANNED 0
#define CLAIMED 1
#define SCANNED 2
#define CHANGED 3

#define BIT(object) ((1 << (object)) >> 1)
#define HAS(set, object) (((set) & BIT(object)) != 0)
#define IS_PARKED(s) (task[0] != s && task[1] != s)
#define ALL_MADE (BIT(made + 1) - 1)
#define DRAINED (grey == 0 && roots_left == 0)

/* One option of a `do` for each object. */
#if OBJECTS == 2
#define EACH(step, x) :: d_step { step(x, 1) } :: d_step { step(x, 2) }
#define EACH_PAIR(step) EACH(step, 0) EACH(step, 1) EACH(step, 2)
#else
#define EACH(step, x) :: d_step { step(x, 1) } :: d_step { step(x, 2) } :: d_step { step(x, 3) }
#define EACH_PAIR(step) EACH(step, 0) EACH(step, 1) EACH(step, 2) EACH(step, 3)
#endif

byte made;       /* How many objects there are. */
byte field[4];   /* Indexed by object. */
byte stack[3];
byte word[3];    /* StackClaims. */
byte weak;       /* The weak reference's target. */

byte marked;     /* Grey or black. */
byte grey;       /* In the pool. */
byte roots_left; /* A bit for each stack that the marker has yet to be done with. */
byte dead;       /* What was white when tracing ended. */
byte young;      /* Made since the cycle began. */
byte remembered; /* For the next cycle, in buffers or in the pool. */
bool traced;
bool stopped = true;

/* Indexed by thread. */
byte task[2] = {0, 1};
byte buffer[2];
bool grey_stack[2];
byte newest[2];
bool asked[2];     /* A handshake waits for this thread. */
byte weak_read[2]; /* Read from the cell, with its colour still to be looked at: no safepoint. */

/* A marked object in a buffer would have no effect, so none is kept there. */
inline mark(set) {
  grey = grey | ((set) & ~marked);
  marked = marked | (set);
  buffer[0] = buffer[0] & ~marked;
  buffer[1] = buffer[1] & ~marked
}

/* A macro, as spin 6.5 misreads a long expression that is passed to an inline. */
#define shade(thread, set) buffer[thread] = buffer[thread] | ((set) & ~marked)

inline flush(thread) {
  if
  :: grey_stack[thread] ->
     shade(thread, stack[task[thread]]);
     word[task[thread]] = SCANNED;
     grey_stack[thread] = false
  :: else
  fi;
  mark(buffer[thread])
}

/* The mutators' steps. Each starts with its guard. */

#define me _pid
#define mine stack[task[me]]
#define AT_SAFEPOINT (!stopped && weak_read[me] == 0)
#define IN_TASK (AT_SAFEPOINT && task[me] != NO_TASK)
#define SHADES_OLD (HYBRID && FLAW != NO_DELETION_SHADE)
#define SHADES_NEW (!HYBRID || (grey_stack[me] && FLAW != NO_GREY_STACK_SHADE))
#define IS_YOUNG(object) \
  (HAS(young, object) || (FLAW == WHITE_HOLDER_IS_YOUNG && !HAS(marked, object)))

inline allocate() {
  IN_TASK && made < OBJECTS;
  made++;
  mine = mine | BIT(made);
#ifdef YOUNG
  young = young | BIT(made);
  newest[me] = made;
#endif
  marked = marked | (FLAW != WHITE_ALLOCATION -> BIT(made) : 0)
}

/* Once no scan of a stack is to come, keeping a pointer allows all that dropping it would. */
inline drop(unused, object) {
  IN_TASK && HAS(mine, object) && (!HYBRID || word[task[me]] != SCANNED) && !traced;
  mine = mine & ~BIT(object)
}

inline load(unused, holder) { IN_TASK && HAS(mine, holder); mine = mine | BIT(field[holder]) }

inline store(value, holder) {
  IN_TASK && HAS(mine, holder) && (value == 0 || HAS(mine, value));
  if
  :: holder == newest[me] && (!SHADES_NEW || FLAW == NEWEST_SKIPS_GREY_STACK_SHADE)
  :: else ->
     shade(me, (SHADES_OLD -> BIT(field[holder]) : 0) | (SHADES_NEW -> BIT(value) : 0));
     remembered = remembered | (IS_YOUNG(holder) -> 0 : young & BIT(value))
  fi;
  field[holder] = value
}

inline load_root(s, object) {
  IN_TASK && IS_PARKED(s) && HAS(stack[s], object);
  shade(me, (FLAW != NO_HAND_OFF_SHADE -> BIT(object) : 0));
  mine = mine | BIT(object)
}

/* store_root, as its two halves: an object is overwritten, and one is written. */
inline clear_root(s, object) {
  IN_TASK && IS_PARKED(s) && HAS(stack[s], object);
  shade(me, (SHADES_OLD && FLAW != NO_HAND_OFF_SHADE -> BIT(object) : 0));
  stack[s] = stack[s] & ~BIT(object)
}

inline set_root(s, object) {
  IN_TASK && IS_PARKED(s) && HAS(mine, object) && (s != GLOBALS || stack[s] == 0);
  shade(me, (FLAW != NO_HAND_OFF_SHADE -> BIT(object) : 0));
  stack[s] = stack[s] | BIT(object)
}

inline leave_task() {
  IN_TASK && me == 1;
  if :: grey_stack[me] -> flush(me) :: else fi;
  if :: !HYBRID && FLAW != NO_NOTE_OF_CHANGE -> word[task[me]] = CHANGED :: else fi;
  task[me] = NO_TASK
}

inline enter_task(s) {
  AT_SAFEPOINT && task[me] == NO_TASK && IS_PARKED(s) && word[s] != CLAIMED;
  if
  :: word[s] == UNSCANNED && FLAW != NO_SCAN_BEFORE_RUNNING ->
     shade(me, stack[s]);
     word[s] = SCANNED
  :: else
  fi;
  task[me] = s
}

inline init_weak(unused, object) { IN_TASK && weak == 0 && HAS(mine, object); weak = object }

inline revive_or_refuse() {
  weak_read[me] != 0;
  if
  :: !traced || HAS(marked, weak_read[me]) ->
     assert(!HAS(dead, weak_read[me]));
     shade(me, (FLAW != NO_WEAK_SHADE -> BIT(weak_read[me]) : 0));
     mine = mine | BIT(weak_read[me])
  :: else
  fi;
  weak_read[me] = 0
}

active [2] proctype mutator() {
end:
  do
  :: d_step { allocate() }
  EACH(drop, 0)
  EACH(load, 0)
#ifdef CHAIN
  EACH(store, 0)
#else
  EACH_PAIR(store)
#endif
  :: d_step { !stopped && buffer[me] != 0; mark(buffer[me]) }  /* A buffer may fill at any time. */
  :: d_step { AT_SAFEPOINT && (asked[me] || grey_stack[me]); flush(me); asked[me] = false }
#ifdef SWITCHING
  :: d_step { leave_task() }
  :: d_step { enter_task(1) }
  EACH(load_root, 1) EACH(clear_root, 1) EACH(set_root, 1)
#endif
#ifdef WITH_GLOBALS
  EACH(load_root, GLOBALS) EACH(clear_root, GLOBALS) EACH(set_root, GLOBALS)
#endif
#ifdef WEAK
  EACH(init_weak, 0)
  :: d_step { IN_TASK && me == 1 && weak != 0; weak_read[me] = weak }
  :: d_step { revive_or_refuse() }
#endif
  od
}

/* The marker's steps. It is no mutator, so pauses don't stop it. */

hidden byte found;

inline scan(unused, object) {
  HAS(grey, object);
  grey = grey & ~BIT(object);
  found = BIT(field[object]);
  mark(found)
}

inline visit_stack(s) {
  HAS(roots_left, s + 1);
  if
  :: word[s] == UNSCANNED -> word[s] = CLAIMED
  :: else ->
     if :: word[s] == CLAIMED && IS_PARKED(s) -> mark(stack[s]); word[s] = SCANNED :: else fi;
     roots_left = roots_left & ~BIT(s + 1)
  fi
}

active proctype marker() {
end:
  do
  EACH(scan, 0)
  :: d_step { visit_stack(1) }
  :: d_step { visit_stack(GLOBALS) }
  od
}

/* The coordinator's steps. */

hidden byte reachable, turn;

#define CHILDREN(set) ((HAS(set, 1) -> BIT(field[1]) : 0) | (HAS(set, 2) -> BIT(field[2]) : 0) | \
                       (HAS(set, 3) -> BIT(field[3]) : 0))
#define ALL_AT_SAFEPOINTS (weak_read[0] == 0 && weak_read[1] == 0)

inline find_reachable() {
  reachable = stack[0] | stack[1] | stack[GLOBALS];
  for (turn : 2 .. OBJECTS) {
    reachable = reachable | CHILDREN(reachable)
  }
}

/* The properties: whatever a task can reach is marked, and was never taken for dead; and a young
   object that an old one points to is remembered. */
inline verify() {
  find_reachable();
  assert((reachable & (~marked | dead)) == 0);
  assert((CHILDREN(marked & ~young) & young & ~remembered) == 0)
}

inline handshake() {
  d_step { asked[0] = true; asked[1] = true };
  !asked[0] && !asked[1]
}

inline set_stack_aside(thread) {
  if :: task[thread] != NO_TASK -> grey_stack[thread] = true; word[task[thread]] = CLAIMED :: else fi
}

inline rescan(s) { if :: word[s] == CHANGED || !IS_PARKED(s) -> mark(stack[s]) :: else fi }

/* Which stacks hold an object, as a number. */
#define HOLDERS(object) (HAS(stack[0], object) + 2 * HAS(stack[1], object))

/* Renumbering objects changes nothing, so only heaps in order of HOLDERS are kept. */
#ifdef CHAIN
#define IN_ORDER (stack[0] <= 1 && stack[1] <= 1)
#else
#define IN_ORDER (HOLDERS(1) >= HOLDERS(2) && HOLDERS(2) >= HOLDERS(3))
#endif

#define choose(variable, most) do :: variable < most -> variable++ :: break od; skip

inline choose_heap() {
#ifdef CHAIN
  made = 3;
  field[1] = 2;
  field[2] = 3;
#else
  choose(made, OBJECTS);
  choose(field[1], (made >= 1 -> made : 0));
  choose(field[2], (made >= 2 -> made : 0));
  choose(field[3], (made >= 3 -> made : 0));
#endif
  choose(stack[0], ALL_MADE);
  choose(stack[1], ALL_MADE);
#ifdef SWITCHING
  if :: task[1] = NO_TASK :: skip fi;
#endif
#ifdef WITH_GLOBALS
  if :: made >= 1 -> stack[GLOBALS] = BIT(1) :: made >= 2 -> stack[GLOBALS] = BIT(2) :: skip fi;
#endif
#ifdef WEAK
  choose(weak, made);
#endif
#ifdef YOUNG
  choose(marked, ALL_MADE);
  if :: FLAW == NEWEST_OUTLIVES_PAUSE -> choose(newest[0], made) :: else fi;
#endif
}

active proctype coordinator() {
  atomic { choose_heap() };
end_of_repeated_heap:
  IN_ORDER;

  /* Pause "mark-start". */
  d_step {
    stopped = false;
    set_stack_aside(0);
    set_stack_aside(1);
    found = (FLAW != NO_REMEMBERED_ROOTS -> CHILDREN(marked) : 0);
    mark(found);
#ifdef SWITCHING
    roots_left = roots_left | BIT(1 + 1);
#endif
#ifdef WITH_GLOBALS
    roots_left = roots_left | BIT(GLOBALS + 1);
#endif
  };

  /* try_end_marking, until it succeeds. The handshake that scans the running tasks' stacks isn't
     waited for, which only allows more. */
  do
  :: DRAINED;
     handshake();
     if
     :: DRAINED ->
        /* Pause "mark-end". */
        d_step { ALL_AT_SAFEPOINTS; stopped = true };
#if FLAW != NO_FLUSH_IN_PAUSE
        d_step { flush(0); flush(1) };
#endif
#if defined(INSERTION) && FLAW != NO_RESCAN
        d_step { rescan(0); rescan(1) };
        DRAINED;
#endif
        if
        :: DRAINED || FLAW == NO_RECHECK_IN_PAUSE -> break
        :: else -> stopped = false
        fi
     :: else
     fi
  od;
  atomic { verify() };

#ifdef WEAK
  /* References: judging, reviving, and pause "references-end". */
  d_step { traced = true; dead = ALL_MADE & ~marked; stopped = false };
  d_step { weak = (HAS(marked, weak) -> weak : 0) };
#if FLAW != NO_HANDSHAKE_BEFORE_REVIVING
  handshake();
#endif
  if :: d_step { mark(dead) } :: skip fi;
  d_step {
    DRAINED && ALL_AT_SAFEPOINTS;
    stopped = true;
    verify();
    assert(weak == 0 || HAS(marked, weak))
  }
#endif
}
