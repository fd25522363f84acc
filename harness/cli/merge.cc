#include "harness/measure/merge.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/gate/merge/merge.h"
#include "harness/gate/policy/policy.h"
#include "harness/measure/output_folder.h"
#include "harness/measure/run.h"

namespace tare::cli {
namespace {

Exit merge_gate(const Arguments& arguments, const std::optional<std::string>& out) {
  gate::GateResult result = gate::merge_gate_shards(
      gate::read_gate_shards(arguments.find_all("SHARDS"), out), arguments.has("--partial"));
  if (const auto policy = arguments.find("--policy")) {
    result.on_inconclusive = gate::load_policy(policy, {}).on_inconclusive;
  }
  const std::optional<measure::OutputFolder> lock(out);
  return present(std::move(result), out, arguments.json);
}

Exit merge_shards(const Arguments& arguments) {
  const measure::Request request = arguments.request();
  if (gate::names_gate_shards(arguments.find_all("SHARDS"))) {
    return merge_gate(arguments, request.out);
  }
  if (arguments.has("--policy")) {
    throw UsageError("--policy is for the shards of a gate, and these are not",
                     "merge them, and then run tare compare RESULTS --policy FILE");
  }
  const std::string out = request.out.value_or(measure::kDefaultOut);
  const std::vector<measure::ShardFile> shards =
      measure::read_shards(arguments.find_all("SHARDS"), out);
  measure::Merged merged = measure::merge(shards, arguments.has("--partial"));
  merged.results.command = arguments.command_line;

  measure::OutputFolder folder(out);
  measure::save_merged(merged, shards, folder);
  print_notices(merged.gaps);
  present(merged.results, out, detail_of(arguments));
  return merged.gaps.empty() && measure::has_no_failed_cell(merged.results) ? Exit::kFine
                                                                            : Exit::kFailed;
}

}  // namespace

Command merge_command() {
  return {
      .name = "merge",
      .summary =
          "Join the shards of a run into one set of results, or those of a gate into one verdict",
      .options = {{"SHARDS", "PATH",
                   "Each shard's results.json, gate.json or folder, or a folder of those", true},
                  {"--partial", "",
                   "Merge what there is if shards or cells are missing, and exit 1"},
                  {"--policy", "FILE",
                   "For a gate: take `inconclusive` from this policy, not from the shards"},
                  verbose_option(),
                  shared("out", "Where the files go", "tare-results for a run, none for a gate")},
      .examples =
          "  tare run --shard 1/2 --out one\n"
          "  tare run --shard 2/2 --out two\n"
          "  tare merge one two --out whole\n"
          "  tare gate old new --shard 1/2 --out parts/1\n"
          "  tare gate old new --shard 2/2 --out parts/2\n"
          "  tare merge parts --out verdict",
      .run = merge_shards};
}

}  // namespace tare::cli
