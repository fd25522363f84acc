#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/machine/diagnosis.h"

namespace tare::cli {
namespace {

Exit doctor(const Arguments& arguments) {
  const machine::Diagnosis diagnosis = machine::diagnose(arguments.request().cpus);
  print(arguments.json ? diagnosis_json(diagnosis) : diagnosis_text(diagnosis));
  return Exit::kFine;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Show what this machine can measure, how noisy it is, and how to fix each lack",
      .options = {shared("cpus", "Examine these CPUs, like 0,2-5")},
      .examples = "  tare doctor\n  tare doctor --cpus 2-3 --json",
      .run = doctor};
}

}  // namespace tare::cli
