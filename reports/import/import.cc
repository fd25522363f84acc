#include "reports/import/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/import/gbench/gbench.h"
#include "reports/import/gc_log.h"
#include "reports/import/line_reader.h"
#include "reports/model/missing.h"

namespace tare::import {
namespace {

void add_cell(results::Results& all, results::Cell cell, const std::string& origin) {
  const std::string name = cell.name;
  for (unsigned copy = 1; results::find(all.cells, cell.name) != nullptr; ++copy) {
    cell.name = copy == 1 ? fmt::format("{} ({})", name, origin)
                          : fmt::format("{} ({}, {})", name, origin, copy);
  }
  all.cells.push_back(std::move(cell));
}

// Returns whether any was dropped.
bool keep_shared(std::vector<results::Named<results::Value>>& facts,
                 const std::vector<results::Named<results::Value>>& others) {
  return std::erase_if(facts, [&](const auto& fact) {
           return std::find(others.begin(), others.end(), fact) == others.end();
         }) > 0;
}

// What the results say of machine and build must hold for every cell that was measured.
void add_saved(Imported& imported, results::Results saved, const std::string& origin,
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
  for (results::Cell& cell : saved.cells) {
    if (!is_first) cell.shard = 0;
    cell.trace.clear();  // It is relative to the other folder.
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
  bool has_saved = false;
  for (const std::string& path : paths) {
    LineReader lines(path);
    const std::string& name = lines.name();
    if (gbench::may_be_either(lines.ahead())) {
      add_saved(imported, gbench::from_either_json(lines.rest(gbench::kMostBytes), name), name,
                !std::exchange(has_saved, true));
    } else {
      ImportedLog log = read_gc_log(lines, options.go_stops_the_world, [&] {
        if (options.on_progress) options.on_progress(earlier_bytes + lines.bytes_read(), name);
      });
      log.cell.name = fmt::format("imported/{}/{}", log.cell.collector, name);
      add_cell(imported.results, std::move(log.cell), "again");
      imported.notices.insert(imported.notices.end(), log.notices.begin(), log.notices.end());
    }
    earlier_bytes += lines.bytes_read();
  }
  return imported;
}

}  // namespace tare::import
