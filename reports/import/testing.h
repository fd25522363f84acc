// Imports text as if it were a file, for tests.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>

#include "reports/import/import.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::import {

using results::Cell;
using results::Value;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

inline constexpr double kMib = kMiB;
inline const std::string kGoLine =
    "gc 3 @1.5s 2%: 0.25+30+0.5 ms clock, 1+2/3/4+2 ms cpu, 40->44->20 MB, 45 MB goal, 4 P\n";
inline const std::string kG1Line =
    "[2.000s][info][gc] GC(4) Pause Young (G1 Evacuation Pause) 24M->11M(256M) 7.965ms\n";

// The script `regenerate` in this folder has the real runtimes write the logs.
inline const std::string kSampleFolder = TARE_SOURCE_DIR "/reports/import/fixtures/";
inline std::string sample_log(const std::string& name) {
  return read_file(kSampleFolder + name + ".log", kMiB);
}

class Import : public testing::Test {
 protected:
  std::string file(const std::string& text, bool gzipped = false) {
    std::string path = folder_ / fmt::format("import-{}", files_++);
    gzFile out = gzopen(path.c_str(), gzipped ? "wb" : "wbT");
    gzwrite(out, text.data(), static_cast<unsigned>(text.size()));
    gzclose(out);
    return path;
  }
  Imported imported(const std::string& text) { return import_files({file(text)}, {}); }
  Cell cell_of(const std::string& text, bool gzipped = false) {
    Cell cell = import_files({file(text, gzipped)}, {}).results.cells.at(0);
    cell.name = cell.input = "";
    return cell;
  }

 private:
  ScratchFolder folder_;
  int files_ = 0;
};

inline std::optional<double> figure(const Cell& cell, const std::string& name) {
  return results::find(cell.metrics, name)->value;
}
inline std::uint64_t check(const Cell& cell, const std::string& name) {
  return results::find(cell.checks, name)->value;
}
inline const auto& rows(const Cell& cell) { return results::find(cell.series, "pauses")->rows; }
inline std::vector<Value> row(const Value& time_ns, const char* kind, double duration_ns,
                              const Value& live, const Value& used, const Value& committed = "") {
  return {1.0, time_ns, kind, duration_ns, live, used, committed};
}

inline std::vector<Value> column(const Cell& cell, const std::string& name) {
  const Strings& names = results::find(cell.series, "pauses")->columns;
  const auto at = std::find(names.begin(), names.end(), name) - names.begin();
  std::vector<Value> values;
  for (const auto& each : rows(cell)) values.push_back(each.at(at));
  return values;
}

}  // namespace tare::import
