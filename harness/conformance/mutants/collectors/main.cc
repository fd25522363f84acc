// The collectors' mutants: each bug, the collector that it is put into, and the checks that catch
// it.

#include <algorithm>

#include "harness/conformance/mutants/collectors/hooks.h"
#include "harness/conformance/mutants/collectors/incremental.h"
#include "harness/conformance/mutants/collectors/two_generations.h"
#include "harness/conformance/program.h"

namespace tare::conformance::collectors {
namespace {

struct Mutant {
  const char* name;
  Flaw flaw;
  std::array<const char*, 2> caught_by;  // The second may be null.
  const char* bug;
};

// clang-format off
constexpr Mutant kOfIncremental[] = {
    {"tail-not-zeroed", Flaw::kTailNotZeroed, {"zeroing"},
     "a reused slot is zeroed in whole words, which leaves its last bytes"},
    {"large-not-zeroed", Flaw::kLargeNotZeroed, {"zeroing"},
     "a large object takes reused pages for fresh ones"},
    {"unaligned", Flaw::kUnaligned, {"alignment"},
     "tiny objects are packed with no padding"},
    {"size-class-too-small", Flaw::kSizeClassTooSmall, {"objects_are_disjoint"},
     "the lookup of size classes is off by one byte"},
    {"size-cut-to-32-bits", Flaw::kSizeCutTo32Bits, {"impossible_allocation"},
     "a request's size is cut to 32 bits"},
    {"slot-claimed-late", Flaw::kSlotClaimedLate, {"threads_allocate_at_once"},
     "a slot is marked as taken just after the lock is dropped"},
    {"mask-cut-to-32-bits", Flaw::kMaskCutTo32Bits, {"pointer_fields"},
     "a layout's pointer mask is cut to 32 bits"},
    {"last-piece-skipped", Flaw::kLastPieceSkipped, {"long_arrays"},
     "a long array's last, partial piece isn't scanned"},
    {"mark-stack-overflows", Flaw::kMarkStackOverflows, {"long_arrays"},
     "a full mark stack drops what is pushed"},
    {"null-store-unshaded", Flaw::kNullStoreUnshaded, {"hide_in_objects", "hide_on_stack"},
     "the barrier skips stores of null"},
    {"insertion-without-rescan", Flaw::kInsertionWithoutRescan, {"hide_on_stack"},
     "the barrier shades only the new pointer, and no stack is scanned again"},
    {"grey-stack-unshaded", Flaw::kGreyStackUnshaded, {"hide_before_stack_scan"},
     "a task whose stack is yet to be scanned doesn't shade what it stores"},
    {"buffer-lost-at-exit", Flaw::kBufferLostAtExit, {"hide_by_exiting_thread"},
     "an exiting thread's barrier buffer is dropped"},
    {"only-own-buffer-flushed", Flaw::kOnlyOwnBufferFlushed, {"hide_at_termination"},
     "the thread that ends a marking flushes no barrier buffer but its own"},
    {"white-allocation", Flaw::kWhiteAllocation, {"allocation_during_marking"},
     "small objects are allocated white during marking"},
    {"white-large-allocation", Flaw::kWhiteLargeAllocation, {"allocation_during_marking"},
     "large objects are allocated white during marking"},
    {"large-never-reused", Flaw::kLargeNeverReused, {"reuses_memory"},
     "a dead large object's pages are counted as free and never used again"},
    {"blocks-keep-their-size", Flaw::kBlocksKeepTheirSize, {"sparse_survivors"},
     "an empty block never passes to another size class"},
    {"scans-every-word", Flaw::kScansEveryWord, {"integers_keep_nothing"},
     "every word of an object with pointers is taken for one"},
    {"interior-of-large-missed", Flaw::kInteriorOfLargeMissed, {"interior_pointers"},
     "a pointer past a large object's first block marks nothing"},
    {"finalizer-stays-registered", Flaw::kFinalizerStaysRegistered, {"finalizer_runs_once"},
     "a finalizer stays in the table when it falls due"},
    {"condemns-before-flush", Flaw::kCondemnsBeforeFlush, {"finalizer_spares_live"},
     "finalizers fall due before the barrier buffers are flushed"},
    {"due-is-no-root", Flaw::kDueIsNoRoot, {"finalizer_keeps_referents"},
     "the queue of due finalizers is no root in later cycles"},
    {"weak-is-strong", Flaw::kWeakIsStrong, {"weak_follows_and_clears"},
     "a live weak reference keeps its target"},
    {"dead-cells-kept", Flaw::kDeadCellsKept, {"weak_reference_may_die"},
     "dead weak references stay in the table"},
    {"no-flush-in-pause", Flaw::kNoFlushInPause, {"weak_read_at_termination"},
     "the last pause trusts the handshake before it, and flushes no buffer"},
    {"no-recheck-in-pause", Flaw::kNoRecheckInPause, {"weak_read_at_termination"},
     "the last pause flushes the buffers, and doesn't look for new work"},
    {"weak-cleared-late", Flaw::kWeakClearedAfterReviving, {"weak_cleared_before_finalizer"},
     "weak references are cleared after finalizers' objects are revived"},
    {"ignores-headroom", Flaw::kIgnoresHeadroom, {"heap_goal"},
     "the headroom is a constant"},
    {"limit-ignores-large", Flaw::kLimitIgnoresLarge, {"heap_limit"},
     "large objects don't count towards the limit"},
    {"thrashes", Flaw::kThrashes, {"near_heap_limit"},
     "a nearly full heap is collected for every few objects"},
    {"marks-in-pause", Flaw::kMarksInPause, {"marks_concurrently"},
     "the first pause drains the mark stack"},
    {"stacks-in-pause", Flaw::kStacksInPause, {"idle_fibers"},
     "the first pause scans every parked stack"},
    {"arrays-in-one-piece", Flaw::kArraysInOnePiece, {"huge_array"},
     "an array is scanned in one piece, however long"},
    {"no-assists", Flaw::kNoAssists, {"fully_live_heap"},
     "allocation marks nothing until the goal is reached, and then everything"},
    {"epoch-wraps-onto-new", Flaw::kEpochWrapsOntoNew,
     {"collections_past_wrap", "unrequested_collections_past_wrap"},
     "an 8-bit mark epoch wraps onto the value that new objects carry"},
    {"epoch-wraps-onto-large", Flaw::kEpochWrapsOntoLarge, {"collections_past_wrap"},
     "an 8-bit mark epoch wraps onto the value that new large objects carry"},
    {"born-white-at-wrap", Flaw::kBornWhiteAtWrap, {"collections_past_wrap"},
     "in every 256th marking, objects are allocated white"},
    {"allocation-count-wraps", Flaw::kAllocationCountWraps, {"allocations_past_wrap"},
     "a 16-bit serial number wraps onto the value for a free slot"},
    {"large-count-wraps", Flaw::kLargeCountWraps, {"allocations_past_wrap"},
     "a large object's 8-bit serial number wraps onto the value for free pages"},
    {"stack-epoch-wraps", Flaw::kStackEpochWraps, {"new_stacks_past_wrap"},
     "a stack's 8-bit epoch wraps onto the value that new stacks carry"},
    {"stack-count-wraps", Flaw::kStackCountWraps, {"new_stacks_past_wrap"},
     "the stacks to be scanned are counted in 8 bits"},
    {"global-count-wraps", Flaw::kGlobalCountWraps, {"roots_past_wrap"},
     "the globals to be scanned are counted in 16 bits"},
    {"root-count-wraps", Flaw::kRootCountWraps, {"roots_past_wrap"},
     "only a task's newest 65,535 roots are scanned"},
    {"weak-index-wraps", Flaw::kWeakIndexWraps, {"weak_references_past_wrap"},
     "the table of weak references has a 16-bit index"},
    {"weak-handle-wraps", Flaw::kWeakHandleWraps, {"weak_references_past_wrap"},
     "a weak reference's 16-bit handle wraps onto the value for none"},
    {"finalizer-index-wraps", Flaw::kFinalizerIndexWraps, {"finalizers_past_wrap"},
     "the table of finalizers has a 16-bit index"},
    {"due-count-wraps", Flaw::kDueCountWraps, {"finalizers_past_wrap"},
     "due finalizers are counted in 16 bits"},
};

constexpr Mutant kOfTwoGenerations[] = {
    {"allocation-never-polls", Flaw::kAllocationNeverPolls, {"allocation_is_a_safepoint"},
     "allocation is a safepoint only when it collects"},
    {"look-alikes-updated", Flaw::kLookAlikesUpdated, {"integers_unchanged"},
     "any word that holds a moved object's address is updated"},
    {"moves-whole-words", Flaw::kMovesWholeWords, {"objects_are_disjoint"},
     "an object is moved in whole words, which leaves its last bytes"},
    {"recursive-marking", Flaw::kRecursive, {"long_list"},
     "the marker recurses"},
    {"copy-runs-forwards", Flaw::kCopyRunsForwards, {"bulk_copy"},
     "a bulk copy ignores overlap"},
    {"copy-not-remembered", Flaw::kCopyNotRemembered, {"old_to_young"},
     "a bulk copy adds nothing to the remembered set"},
    {"remembered-bit-sticks", Flaw::kRememberedBitSticks, {"old_to_young", "random_graph"},
     "an object that leaves the remembered set still counts as in it"},
    {"remembered-lost-at-exit", Flaw::kRememberedLostAtExit, {"old_to_young"},
     "an exiting thread's remembered set is dropped"},
    {"only-own-remembered", Flaw::kOnlyOwnRemembered, {"random_graph_on_threads"},
     "a minor collection reads only the collecting thread's remembered set"},
    {"roots-ignore-forwarding", Flaw::kRootsIgnoreForwarding, {"random_graph"},
     "an object that two roots hold is copied twice"},
    {"globals-not-updated", Flaw::kGlobalsNotUpdated, {"global_roots"},
     "a global isn't updated when its object moves"},
    {"parked-stacks-skipped", Flaw::kParkedStacksSkipped, {"parked_fiber"},
     "only running tasks' stacks are roots"},
    {"waits-for-blocked", Flaw::kWaitsForBlocked, {"blocked_call"},
     "a collection waits for threads that are in blocking calls"},
    {"stops-before-timing", Flaw::kStopsBeforeTiming, {"late_task"},
     "threads are stopped before the pause's clock starts"},
    {"pin-is-a-flag", Flaw::kPinIsAFlag, {"pinning"},
     "the first unpin ends all of an object's pins"},
    {"pinned-not-scanned", Flaw::kPinnedNotScanned, {"pinning"},
     "a pinned object's fields aren't traced"},
    {"collect-is-minor", Flaw::kCollectIsMinor, {"frees_garbage"},
     "a requested collection leaves out the old generation"},
    {"cycles-leak", Flaw::kCyclesLeak, {"frees_cycles"},
     "old objects are freed by counting references, with no trace to back it up"},
    {"unpin-keeps-root", Flaw::kUnpinKeepsRoot, {"frees_dropped_roots"},
     "an unpinned object stays in the table of pins, which is a root"},
    {"long-epoch-wraps", Flaw::kLongEpochWraps, {"collections_past_wrap"},
     "a 16-bit mark epoch wraps onto the value that new objects carry"},
    {"card-epoch-wraps", Flaw::kCardEpochWraps, {"unrequested_collections_past_wrap"},
     "in every 256th minor collection, the remembered set looks empty"},
    {"reference-count-wraps", Flaw::kReferenceCountWraps, {"roots_past_wrap"},
     "the pointers to an object are counted in 16 bits"},
    {"pin-count-wraps-8", Flaw::kPinCountWraps8, {"pins_past_wrap"},
     "an object's pins are counted in 8 bits"},
    {"pin-count-wraps-16", Flaw::kPinCountWraps16, {"pins_past_wrap"},
     "an object's pins are counted in 16 bits"},
    {"pin-count-saturates", Flaw::kPinCountSaturates, {"pins_past_wrap"},
     "a count of pins stops at 65,535, and still goes down"},
    {"mutator-id-wraps-8", Flaw::kMutatorIdWraps8, {"mutators_past_wrap"},
     "an 8-bit mutator ID wraps onto the value for memory with no owner"},
    {"mutator-id-wraps-16", Flaw::kMutatorIdWraps16, {"mutators_past_wrap"},
     "a 16-bit mutator ID wraps onto the value for memory with no owner"},
};

constexpr Mutant kOfHybridBarrier[] = {
    {"no-store-barrier", Flaw::kNoStoreBarrier, {"hide_in_objects", "hide_on_stack"},
     "stores have no barrier"},
    {"no-copy-barrier", Flaw::kNoCopyBarrier, {"hide_by_copy"},
     "bulk copies have no barrier"},
    {"no-global-barrier", Flaw::kNoRootBarrier, {"hide_in_globals"},
     "globals have no barrier"},
    {"no-scan-on-resuming", Flaw::kNoScanOnResuming, {"hide_by_resumed_fiber"},
     "a fiber resumes before its stack is scanned"},
    {"no-weak-barrier", Flaw::kNoWeakBarrier,
     {"weak_read_during_marking", "weak_read_at_termination"},
     "a weak read doesn't shade its target"},
};

constexpr Mutant kOfInsertionBarrier[] = {
    {"no-hand-off-barrier", Flaw::kNoRootBarrier, {"hide_in_channels", "hide_in_new_fiber"},
     "the insertion barrier skips channel sends and fibers' arguments"},
};
// clang-format on

void add_mutants(Program& program, std::unique_ptr<CollectorPlugin> (*make)(std::string),
                 std::span<const Mutant> mutants) {
  for (const Mutant& mutant : mutants) {
    const Strings checks(mutant.caught_by.begin(), std::ranges::find(mutant.caught_by, nullptr));
    program.add_mutant(make(mutant.name),
                       {mutant.bug, checks, [&mutant] { the_flaw = mutant.flaw; }});
  }
}

Program mutants_program() {
  Program program;
  program.add(collector_plugin<IncrementalCollector>("incremental"));
  add_mutants(program, collector_plugin<IncrementalCollector>, kOfIncremental);

  program.add(collector_plugin<TwoGenerationCollector>("two-generations"));
  add_mutants(program, collector_plugin<TwoGenerationCollector>, kOfTwoGenerations);
  auto undeclared = collector_plugin<TwoGenerationCollector>("moves-undeclared");
  undeclared->declare({.precise = true});
  program.add_mutant(std::move(undeclared),
                     {"objects move, and the promises don't say so", {"addresses_stay"}});

  // `concurrent` itself is the control for the hybrid barrier's mutants. This copy hides step(), to
  // exercise the checks' other way of acting during a marking.
  auto stepless = hooked_concurrent<Barrier::kHybrid>("concurrent-without-step");
  stepless->has_step = false;
  stepless->declare(
      {.precise = true, .concurrent = true, .finalizers = true, .weak_references = true});
  program.add(std::move(stepless));
  add_mutants(program, hooked_concurrent<Barrier::kHybrid>, kOfHybridBarrier);
  program.add(hooked_concurrent<Barrier::kInsertion>("concurrent-insertion"));
  add_mutants(program, hooked_concurrent<Barrier::kInsertion>, kOfInsertionBarrier);
  return program;
}

}  // namespace
}  // namespace tare::conformance::collectors

int main(int argc, char** argv) {
  return tare::conformance::collectors::mutants_program().main(argc, argv);
}
