#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/launch/inventory.h"

namespace tare::cli {
namespace {

Exit list(const Arguments& arguments) {
  const launch::Registry registry = launch::Registry::load();
  const launch::Inventory all = registry.inventory();
  print(arguments.json ? inventory_json(registry, all) : inventory_text(registry, all));
  print_notices(all.faults);
  return all.faults.empty() ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .summary = "Show the workloads with their parameters, and the plug-ins with their promises",
      .examples = "  tare list\n  tare list --plugins my-tracer/build --json",
      .run = list};
}

}  // namespace tare::cli
