// A conformance program: some plug-ins, and the main function through which tare checks them.
//
//   int main(int argc, char** argv) {
//     tare::conformance::Program program;
//     program.add(tare::conformance::tracer_plugin<MyTracer>("mine"));
//     return program.main(argc, argv);
//   }
//
// Called as docs/conformance.md says, it describes itself or runs one check. Otherwise it is an
// ordinary GoogleTest program.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/conformance/suite.h"

namespace tare::conformance {

// A bug put into a working plug-in, to show that the checks can fail.
struct Mutation {
  std::string bug;    // A few words: "the barrier skips channel sends".
  Strings caught_by;  // Each of these checks must fail, with any seed, and not by its time limit.
  // Optional. Called in a check's process before its body, so that one type can hold many bugs.
  std::function<void()> switch_on;
};

class Program {
 public:
  struct Entry {
    std::unique_ptr<Plugin> plugin;
    Mutation mutation;
  };

  // Among mutants, a plug-in without a mutation is a control: it must pass every check.
  void add(std::unique_ptr<Plugin> plugin);
  void add_mutant(std::unique_ptr<Plugin> plugin, Mutation mutation);

  // Returns the exit code.
  int main(int argc, char** argv) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace tare::conformance
