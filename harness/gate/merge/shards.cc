// Finds and reads the shards of a gate.
#include "harness/gate/merge/merge.h"
#include "harness/gate/output/formats.h"
#include "harness/measure/merge.h"
#include "harness/measure/planning/option_value.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr const char* kGateFile = "gate.json";
constexpr std::size_t kLargestShardBytes = 512 * kMiB;

// Empty if the result is that of a whole gate.
std::optional<measure::ShardChoice> shard_choice_of(const GateResult& result,
                                                    const std::string& path) {
  const auto* detail = results::find(result.details, "shard");
  const auto* text = detail != nullptr ? std::get_if<std::string>(&detail->value) : nullptr;
  if (text == nullptr) return std::nullopt;
  return measure::OptionValue{"shard", *text, path}.shard();
}

}  // namespace

bool names_gate_shards(const Strings& paths) {
  for (const std::string& path : paths) {
    if (is_folder(path)) {
      if (!measure::shard_files_in(path, "results.json").empty()) return false;
      if (!measure::shard_files_in(path, kGateFile).empty()) return true;
    } else if (path_exists(path) && !is_stream(path)) {
      return is_gate_json(read_file(path, kLargestShardBytes));
    }
  }
  return false;
}

std::vector<GateShard> read_gate_shards(const Strings& paths,
                                        const std::optional<std::string>& out) {
  std::vector<GateShard> shards;
  // A shard that failed early leaves a folder with no verdict, and is then missing like any other.
  for (const std::string& path : paths) {
    for (const std::string& file : measure::shard_files_in(path, kGateFile, out)) {
      GateResult result = gate_from_json(read_file(file, kLargestShardBytes), file);
      const auto choice = shard_choice_of(result, file);
      const bool is_output = measure::is_merge_output(file, kGateFile, out);
      if (choice && is_output) {
        throw UsageError(file + ": merging there would replace this shard",
                         "choose another folder with --out");
      }
      if (choice) {
        shards.push_back({file, choice->index, choice->count, std::move(result)});
      } else if (!is_output) {
        throw UsageError(file + ": this verdict is not a shard's",
                         "make each with `tare gate --shard I/N --out DIR`");
      }
    }
  }
  return shards;
}

}  // namespace tare::gate
