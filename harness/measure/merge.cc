#include "harness/measure/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "harness/measure/planning/kept_traces.h"
#include "reports/model/answers/advice.h"
#include "reports/model/missing.h"
#include "reports/terminal/progress.h"

namespace tare::measure {
namespace {

constexpr std::size_t kMostShardsNamed = 40;

const results::Shard& shard_of(const ShardFile& file) {
  if (file.results.shard) return *file.results.shard;
  throw UsageError(file.path + ": these results are not a shard",
                   "make each with `tare run --shard I/N`");
}

// The build of tare, and the project's commit, that the results come from.
std::string source_of(const results::Results& results) {
  Strings facts;
  for (const char* name : {"version", "commit", "project_commit"}) {
    const auto* fact = results::find(results.build, name);
    const auto* text = fact != nullptr ? std::get_if<std::string>(&fact->value) : nullptr;
    if (text != nullptr) facts.push_back(fmt::format("{} {}", name, *text));
  }
  return join(facts);
}

// Why `file` can't be of the same run as `model`, or empty.
std::string mismatch_of(const ShardFile& file, const ShardFile& model) {
  const results::Shard& shard = shard_of(file);
  const std::string which = fmt::format("{} (shard {}/{})", file.path, shard.index, shard.count);
  if (shard.count != shard_of(model).count) {
    return fmt::format("{} is from another split than {}, which is one of {}", which, model.path,
                       shard_of(model).count);
  }
  if (shard.plan != shard_of(model).plan) {
    return fmt::format(
        "{} is from another plan than {}: their flags, inputs or installed plug-ins differ", which,
        model.path);
  }
  if (source_of(file.results) == source_of(model.results)) return {};
  return fmt::format("{} is from another build ({}) than {} ({})", which, source_of(file.results),
                     model.path, source_of(model.results));
}

// A shard of the run that most of the files belong to, so that errors name the odd file out.
const ShardFile& most_typical(const std::vector<ShardFile>& shards) {
  std::map<std::string, std::size_t> votes;
  const auto votes_for = [&](const ShardFile& file) -> std::size_t& {
    return votes[fmt::format("{} {} {}", shard_of(file).count, shard_of(file).plan,
                             source_of(file.results))];
  };
  for (const ShardFile& file : shards) ++votes_for(file);
  return *std::max_element(shards.begin(), shards.end(), [&](const auto& left, const auto& right) {
    return votes_for(left) < votes_for(right);
  });
}

using ShardsByIndex = std::map<unsigned, const ShardFile*>;

// What a merge lacks: as its results record it, and as sentences for the terminal.
struct Gaps {
  results::Missing missing;
  Strings sentences;
};

Gaps gaps_in(const ShardsByIndex& shards, unsigned count) {
  Gaps gaps;
  const std::size_t absent = count - shards.size();
  for (unsigned index = 1; gaps.missing.size() < std::min(absent, kMostShardsNamed); ++index) {
    if (shards.contains(index)) continue;
    gaps.missing.push_back({fmt::format("shard {}/{}", index, count), results::kNotMerged});
    gaps.sentences.push_back(gaps.missing.back().name + " is missing");
  }
  if (const std::size_t unnamed = absent - gaps.missing.size(); unnamed > 0) {
    gaps.missing.push_back({fmt::format("{} more shards", unnamed), "they were not merged"});
    gaps.sentences.push_back(fmt::format("so are {} more", unnamed));
  }
  for (const auto& [index, file] : shards) {
    const results::Missing lacking = results::missing_from(file->results);
    if (lacking.empty()) continue;
    gaps.missing.insert(gaps.missing.end(), lacking.begin(), lacking.end());
    gaps.sentences.push_back(
        fmt::format("shard {}/{} is unfinished: {} lacks {} of its cells, such as {}", index, count,
                    file->path, lacking.size(), lacking.front().name));
  }
  return gaps;
}

// A check that several shards ran appears once, and a failure on any machine prevails.
void add_conformance(const results::Results& shard, results::Results& whole) {
  using results::CheckResult;
  for (const results::ConformanceCheck& check : shard.conformance) {
    const auto same =
        std::find_if(whole.conformance.begin(), whole.conformance.end(), [&](const auto& other) {
          return other.kind == check.kind && other.plugin == check.plugin &&
                 other.name == check.name;
        });
    if (same == whole.conformance.end()) {
      whole.conformance.push_back(check);
    } else if (same->result != CheckResult::kFail &&
               (check.result == CheckResult::kFail || same->result == CheckResult::kSkipped)) {
      *same = check;
    }
  }
}

// The shards ran side by side, so the whole took as long as the slowest.
void add_stopping(const results::Results& shard, results::Results& whole) {
  if (!shard.stopping) return;
  if (!whole.stopping) whole.stopping.emplace();
  results::Stopping& all = *whole.stopping;
  all.precision = std::max(all.precision, shard.stopping->precision);
  all.seconds = std::max(all.seconds, shard.stopping->seconds);
  all.open.insert(all.open.end(), shard.stopping->open.begin(), shard.stopping->open.end());
}

results::Results join_shards(const ShardsByIndex& shards) {
  const results::Results& first = shards.begin()->second->results;
  results::Results whole{
      .machine = first.machine, .build = first.build, .seed = first.seed, .started = first.started};
  std::multimap<std::uint64_t, results::Cell> cells;
  for (const auto& [index, file] : shards) {
    const results::Results& part = file->results;
    whole.merged.push_back({index, part.machine, part.started});
    whole.started = std::min(whole.started, part.started);
    std::erase_if(whole.machine,
                  [&](const auto& fact) { return std::ranges::count(part.machine, fact) == 0; });
    std::erase_if(whole.build,
                  [&](const auto& fact) { return std::ranges::count(part.build, fact) == 0; });
    add_conformance(part, whole);
    add_stopping(part, whole);
    for (const auto& summary : part.summaries) results::add_if_new(whole.summaries, summary);
    for (const std::string& goal : part.goals) add_once(whole.goals, goal);
    for (const results::Cell& cell : part.cells) {
      const auto* place = results::find(shard_of(*file).cells, cell.name);
      if (place == nullptr) {
        throw UsageError(fmt::format("{}: the cell {} is not this shard's", file->path, cell.name));
      }
      cells.emplace(place->value, cell)->second.shard = index;
    }
  }
  for (auto& [place, cell] : cells) whole.cells.push_back(std::move(cell));
  reports::save_recommendations(whole);
  return whole;
}

void copy_trace(results::Cell& cell, const ShardFile& source, const OutputFolder& folder) {
  const std::string from = path_from(folder_of(source.path), cell.trace);
  std::error_code error;
  if (is_kept_trace(cell.trace)) {
    const std::string to = path_from(folder.path(), cell.trace);
    make_folders(folder_of(to));
    std::filesystem::copy_file(from, to + ".part",
                               std::filesystem::copy_options::overwrite_existing, error);
    if (!error) return move_path(to + ".part", to);
    remove_tree(to + ".part");
  }
  reports::print_notice(fmt::format("{}: the trace {} is left out: {}", cell.name, from,
                                    error ? error.message() : "it is not in the shard's traces/"));
  cell.trace.clear();
}

}  // namespace

bool is_merge_output(const std::string& file, const std::string& name,
                     const std::optional<std::string>& out) {
  std::error_code absent;
  return out && std::filesystem::equivalent(file, path_from(*out, name), absent);
}

Strings shard_files_in(const std::string& path, const std::string& name,
                       const std::optional<std::string>& out) {
  if (!path_exists(path)) throw UsageError(path + ": there is no such file or folder");
  if (!is_folder(path)) return {path};
  Strings files;
  if (const std::string own = path_from(path, name); path_exists(own)) {
    if (!is_merge_output(own, name, out)) return {own};
    files.push_back(own);
  }
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    const std::string file = path_from(entry.path(), name);
    if (path_exists(file)) files.push_back(file);
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<ShardFile> read_shards(const Strings& paths, const std::string& out) {
  std::vector<ShardFile> shards;
  for (const std::string& path : paths) {
    const Strings files = shard_files_in(path, "results.json", out);
    if (files.empty()) {
      throw UsageError(
          path + ": there is no results.json in it or in its folders",
          "name the folders that `tare run` or `tare gate` wrote with --shard and --out");
    }
    for (const std::string& file : files) shards.push_back({file, results::read(file)});
  }
  std::set<unsigned> given;
  for (const ShardFile& file : shards) {
    if (file.results.shard) given.insert(file.results.shard->index);
  }
  const auto is_given = [&](const results::MergedShard& part) {
    return given.contains(part.index);
  };
  std::erase_if(shards, [&](const ShardFile& file) {
    return !file.results.merged.empty() && std::ranges::all_of(file.results.merged, is_given) &&
           is_merge_output(file.path, "results.json", out);
  });
  return shards;
}

Merged merge(const std::vector<ShardFile>& shards, bool allow_gaps) {
  if (shards.empty()) throw UsageError("no shard is named", "tare merge FOLDER...");
  const ShardFile& model = most_typical(shards);
  const unsigned count = shard_of(model).count;
  ShardsByIndex by_index;
  Strings faults;
  for (const ShardFile& file : shards) {
    if (std::string mismatch = mismatch_of(file, model); !mismatch.empty()) {
      faults.push_back(std::move(mismatch));
    } else if (const auto [place, is_new] = by_index.emplace(shard_of(file).index, &file);
               !is_new) {
      faults.push_back(fmt::format("shard {}/{} is repeated: {} and {}", place->first, count,
                                   place->second->path, file.path));
    }
  }
  auto [missing, gaps] = gaps_in(by_index, count);
  if (faults.empty() && (gaps.empty() || allow_gaps)) {
    Merged merged{join_shards(by_index), std::move(gaps)};
    merged.results.missing = std::move(missing);
    return merged;
  }
  const char* fix = faults.empty()
                        ? "run or --resume those shards, or add --partial to merge the rest"
                        : "name each shard of one run once";
  faults.insert(faults.end(), gaps.begin(), gaps.end());
  throw UsageError("cannot merge: " + join(faults, "\n  "), fix);
}

void save_merged(Merged& merged, const std::vector<ShardFile>& shards, OutputFolder& folder) {
  for (const ShardFile& file : shards) {
    if (is_merge_output(file.path, "results.json", folder.path())) {
      throw UsageError(file.path + ": merging there would replace this shard",
                       "choose another folder with --out");
    }
  }
  folder.set_earlier_results_aside();
  for (const ShardFile& file : shards) {
    for (results::Cell& cell : merged.results.cells) {
      if (cell.shard == shard_of(file).index && !cell.trace.empty()) copy_trace(cell, file, folder);
    }
  }
  results::write(merged.results, folder.results_path());
}

}  // namespace tare::measure
