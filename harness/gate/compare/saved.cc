#include "harness/gate/compare/saved.h"

#include <fmt/core.h>
#include <glob.h>

#include <map>
#include <set>

#include "harness/gate/compare/machines.h"
#include "harness/measure/output_folder.h"
#include "reports/import/formats.h"
#include "reports/import/gbench/gbench.h"
#include "reports/import/logs.h"
#include "reports/model/pairing.h"
#include "reports/terminal/progress.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"

namespace tare::gate {
namespace {

using results::Results;

// Two logs are compared whatever their files are called, and whichever collectors wrote them.
Results read_saved_log(import::LineReader& lines) {
  import::ImportedLog log = import::read_log(lines, {.with_bounds = true}, [] {});
  for (const std::string& notice : log.notices) reports::print_notice(notice);
  log.cell.name = "GC log";
  log.cell.checks.clear();  // They count the log's lines.
  return {.cells = {std::move(log.cell)}};
}

Results read_saved_file(const std::string& path) {
  import::LineReader lines(path);
  if (lines.ahead().starts_with("\177ELF") || lines.ahead().starts_with("#!")) {
    throw UsageError(path + ": this is a program, not saved results",
                     "`tare gate OLD NEW` runs two programs");
  }
  if (!import::is_document(lines.ahead())) return read_saved_log(lines);
  Results saved = import::read_document(lines.rest(import::kMostDocumentBytes), path);
  results::use_typical_tails(saved);
  return saved;
}

Strings json_files_in(const std::string& folder) {
  std::string pattern;
  for (const char letter : folder) pattern.append(letter == '/' ? "" : "\\") += letter;
  glob_t found{};
  glob((pattern + "/*.json").c_str(), 0, nullptr, &found);
  Strings paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

// A file that is empty, cut short or not JSON may be what a crash left, so it is never skipped.
bool is_other_json(std::string_view text) {
  text = trim(text);
  return !gbench::is_gbench(text) && ((text.starts_with('{') && text.ends_with('}')) ||
                                      (text.starts_with('[') && text.ends_with(']')));
}

Results read_gbench_folder(const std::string& folder) {
  std::vector<results::Named<Results>> files;
  std::map<std::string, int> uses;
  for (const std::string& path : json_files_in(folder)) {
    const std::string text = import::read_text(path);
    if (is_other_json(text)) continue;
    files.push_back({path.substr(path.rfind('/') + 1), gbench::from_json(text, path)});
    for (const results::Cell& cell : files.back().value.cells) ++uses[cell.name];
  }
  if (files.empty()) {
    throw UsageError(folder + ": the folder has no results.json, and no file of Google Benchmark",
                     "name the --out of `tare run`; to run two builds, use `tare gate OLD NEW`");
  }
  Results all{.machine = files[0].value.machine, .started = files[0].value.started};
  for (auto& [name, file] : files) {
    if (const std::string difference = machine_difference(all.machine, file.machine);
        !difference.empty()) {
      throw UsageError(fmt::format("{}: {} and {} come from different machines: {}", folder,
                                   files[0].name, name, difference),
                       "compare the files one pair at a time");
    }
    for (results::Cell& cell : file.cells) {
      if (uses[cell.name] > 1) cell.name = name + ":" + cell.name;
      all.cells.push_back(std::move(cell));
    }
  }
  return all;
}

}  // namespace

Results read_saved(const std::string& path) {
  const bool in_folder = is_folder(path);
  const std::string file = in_folder ? path_from(path, "results.json") : path;
  if (in_folder && !path_exists(file)) return read_gbench_folder(path);
  Results saved = read_saved_file(file);
  measure::add_missing_from_journal(file, saved);
  std::set<std::string_view> names;
  for (const results::Cell& cell : saved.cells) {
    if (names.insert(cell.name).second) continue;
    throw UsageError(fmt::format("{}: two cells are named '{}'", file, cell.name),
                     "compare results that hold each benchmark once");
  }
  return saved;
}

}  // namespace tare::gate
