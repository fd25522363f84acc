// Other programs' files as results: GC logs, Google Benchmark's JSON, and tare's own results, so
// that measured and reported pauses can share a plot.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct Options {
  bool go_stops_the_world = false;
  // Called now and then with the bytes read of all the files, and the name of the present one.
  std::function<void(std::uint64_t, const std::string&)> on_progress;
};

struct Imported {
  results::Results results;
  Strings notices;
};

// A file's kind is told from its contents. "-" is standard input. Throws UsageError.
Imported import_files(const Strings& paths, const Options& options);

}  // namespace tare::import
