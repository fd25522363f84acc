// Joins files of any format in formats.h into one set of results, so that the pauses that tare
// measured and those that a runtime logged can share a plot.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "reports/import/log_reader.h"
#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct Options {
  LogOptions log;
  // Called now and then with the bytes read so far from all files, and the current file's name.
  std::function<void(std::uint64_t, const std::string&)> on_progress;
};

struct Imported {
  results::Results results;
  Strings notices;
};

// Each file's format is recognised from its contents. "-" is standard input. Throws UsageError.
Imported import_files(const Strings& paths, const Options& options);

}  // namespace tare::import
