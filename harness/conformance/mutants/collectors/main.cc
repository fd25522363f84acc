// The collectors that hold the bugs of flaw.h, as controls and then with each bug in turn.

#include "harness/conformance/mutants/collectors/hooks.h"
#include "harness/conformance/mutants/collectors/incremental.h"
#include "harness/conformance/mutants/collectors/two_generations.h"
#include "harness/conformance/program.h"

namespace tare::conformance::collectors {
namespace {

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
