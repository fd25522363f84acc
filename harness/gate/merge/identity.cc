#include "harness/gate/merge/identity.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "harness/launch/build_folder.h"
#include "harness/launch/version.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

// A pipe has been read already, and can't be read again.
std::string contents_digest(const std::string& path) {
  return is_stream(path) ? "" : std::to_string(digest_of_file(path));
}

// The digests of a side's programs, or its name if it is a plug-in of this tare.
Strings programs_of(const std::string& side) {
  if (!path_exists(side)) return {side};
  if (!is_folder(side)) return {contents_digest(side)};
  Strings programs;
  for (const std::string& name : launch::executables_under(side, launch::IfUnreadable::kSkip)) {
    const std::string path = path_from(side, name);
    if (access(path.c_str(), R_OK) == 0) programs.push_back(name + ' ' + contents_digest(path));
  }
  return programs;
}

// The flags that decide what is run and how it is judged, with files by their contents.
Strings deciding_flags(std::vector<results::Named<std::string>> flags) {
  const Strings of_one_shard{"OLD",    "NEW",        "--command", "--shard",    "--out",
                             "--cpus", "--max-time", "--timeout", "--fail-fast"};
  Strings words;
  for (auto& [name, value] : flags) {
    if (contains({"--policy", "--suite", "--input"}, name)) value = contents_digest(value);
    if (!contains(of_one_shard, name)) words.push_back(name + ' ' + value);
  }
  return words;
}

// The first release recorded only the sides' paths. tare-gate-revision builds in old/ and new/
// under a temporary folder, which differs from shard to shard and is left out.
Strings sides_by_path(const GateResult& result) {
  const std::string& before = result.old_label;
  const std::string& after = result.new_label;
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const bool is_revision = before.starts_with('/') &&
                           (before.substr(shared).starts_with("old/build") ||
                            before.substr(shared).starts_with("old/source")) &&
                           after.substr(shared) == "new" + before.substr(shared + 3);
  return {before.substr(is_revision ? shared : 0), after.substr(is_revision ? shared : 0)};
}

Strings one_sided_names(const GateResult& result) {
  Strings names;
  for (const Row& row : result.rows) {
    if (row.presence != Presence::kBoth) names.push_back(row.name);
  }
  return names;
}

}  // namespace

std::string digest_of_words(const Strings& words) {
  return fmt::format("{:016x}", std::hash<std::string>()(join(words, "\n")));
}

void add_shard_identity(GateResult& result, const std::vector<results::Named<std::string>>& flags) {
  if (results::find(result.details, "shard") == nullptr) return;
  const char* sources = std::getenv("TARE_GATE_SOURCES");
  const Strings sides = sources != nullptr && *sources != '\0'
                            ? Strings{sources}
                            : Strings{digest_of_words(programs_of(result.old_label)),
                                      digest_of_words(programs_of(result.new_label))};
  result.details.push_back({"tare", launch::kVersion});
  result.details.push_back({"sides_digest", digest_of_words(sides)});
  result.details.push_back({"flags_digest", digest_of_words(deciding_flags(flags))});
  if (const auto* filter = results::find(flags, "--filter")) {
    result.details.push_back({"filter", filter->value});
  }
}

std::string gate_difference(const GateResult& one, const GateResult& other) {
  const auto has = [](const GateResult& result, const char* key) {
    return results::find(result.details, key) != nullptr;
  };
  const auto differs = [&](const char* key) {
    if (!has(one, key) || !has(other, key)) return has(one, key) != has(other, key);
    return *results::find(one.details, key) != *results::find(other.details, key);
  };
  if (differs("tare")) return "they were made by different versions of tare";
  if (differs("sides_digest")) {
    return "their OLD or NEW differ (if each machine builds the same sources, give them all one "
           "value of TARE_GATE_SOURCES)";
  }
  if (!has(one, "sides_digest") && sides_by_path(one) != sides_by_path(other)) {
    return "they name another OLD or NEW";
  }
  if (differs("seed")) return "their seeds differ";
  if (differs("flags_digest") || one.on_inconclusive != other.on_inconclusive) {
    return "their flags, policies or inputs differ";
  }
  // A shard that couldn't list the benchmarks has no digest of them, and has not passed.
  const auto has_listed = [&](const GateResult& result) {
    return has(result, "benchmarks_digest") || !has(result, "tare");
  };
  if (has_listed(one) && has_listed(other) &&
      (differs("benchmarks_digest") || one_sided_names(one) != one_sided_names(other))) {
    return "their machines list different benchmarks";
  }
  return "";
}

}  // namespace tare::gate
