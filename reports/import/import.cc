#include "reports/import/import.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/import/formats.h"
#include "reports/import/line_reader.h"
#include "reports/import/logs.h"
#include "reports/model/missing.h"

namespace tare::import {
namespace {

// If the cell's name is taken, it gets `origin` in brackets.
void add_cell(results::Results& all, results::Cell cell, const std::string& origin) {
  const std::string name = cell.name;
  for (unsigned copy = 1; results::find(all.cells, cell.name) != nullptr; ++copy) {
    cell.name = copy == 1 ? fmt::format("{} ({})", name, origin)
                          : fmt::format("{} ({}, {})", name, origin, copy);
  }
  all.cells.push_back(std::move(cell));
}

// Drops the facts that `others` lacks. Returns whether it dropped any.
bool keep_shared(std::vector<results::Named<results::Value>>& facts,
                 const std::vector<results::Named<results::Value>>& others) {
  return std::erase_if(facts, [&](const auto& fact) {
           return std::find(others.begin(), others.end(), fact) == others.end();
         }) > 0;
}

// The joined results keep only the facts of the machine and the build that every document shares.
void add_document(Imported& imported, results::Results saved, const std::string& origin,
                  bool is_first) {
  results::Results& all = imported.results;
  if (is_first) {
    all.machine = saved.machine;
    all.build = saved.build;
    all.seed = saved.seed;
    all.started = saved.started;
    all.merged = saved.merged;
  } else {
    keep_shared(all.build, saved.build);
    if (keep_shared(all.machine, saved.machine)) {
      imported.notices.push_back(
          origin +
          ": its machine's facts differ from an earlier file's; only shared ones are kept");
    }
  }
  for (const auto& missing : results::missing_from(saved)) all.missing.push_back(missing);
  for (const auto& summary : saved.summaries) results::add_if_new(all.summaries, summary);
  for (results::Cell& cell : saved.cells) {
    if (!is_first) cell.shard = 0;
    cell.trace.clear();  // The path was relative to the document's own folder.
    add_cell(all, std::move(cell), origin);
  }
  for (results::ConformanceCheck& check : saved.conformance) {
    const auto same =
        std::find_if(all.conformance.begin(), all.conformance.end(), [&](const auto& other) {
          return other.kind == check.kind && other.plugin == check.plugin &&
                 other.name == check.name;
        });
    if (same == all.conformance.end()) {
      all.conformance.push_back(std::move(check));
    } else if (check.breaks_promise()) {
      *same = std::move(check);
    }
  }
}

}  // namespace

Imported import_files(const Strings& paths, const Options& options) {
  Imported imported;
  std::uint64_t earlier_bytes = 0;
  bool has_document = false;
  for (const std::string& path : paths) {
    LineReader lines(path);
    const std::string& name = lines.name();
    if (is_document(lines.ahead())) {
      add_document(imported, read_document(lines.rest(kMostDocumentBytes), name), name,
                   !std::exchange(has_document, true));
    } else {
      ImportedLog log = read_log(lines, options.log, [&] {
        if (options.on_progress) options.on_progress(earlier_bytes + lines.bytes_read(), name);
      });
      add_cell(imported.results, std::move(log.cell), "again");
      imported.notices.insert(imported.notices.end(), log.notices.begin(), log.notices.end());
    }
    earlier_bytes += lines.bytes_read();
  }
  return imported;
}

}  // namespace tare::import
