// The reference tracer without a flaw, which must pass every check, and then with each flaw in
// turn.
#include "harness/conformance/mutants/tracers/reference_tracer.h"
#include "harness/conformance/program.h"
#include "harness/conformance/tracers/plugin.h"

int main(int argc, char** argv) {
  using namespace tare::mutants;
  constexpr auto kPlugin = tare::conformance::tracer_plugin<ReferenceTracer>;
  tare::conformance::Program program;
  program.add(kPlugin("reference"));
  add_mutants(program, kPlugin, kMutants);
  return program.main(argc, argv);
}
