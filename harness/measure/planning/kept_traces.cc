#include "harness/measure/planning/kept_traces.h"

#include <fmt/core.h>

#include <set>

#include "runtime/base/paths.h"

namespace tare::measure {
namespace {

constexpr std::string_view kTracesFolder = "traces/";
constexpr std::size_t kLongestStem = 200;  // Leaves room for numbers in a 255-byte name.

// A file name that needs no quoting in a shell. It is in lower case, so that names which differ
// here also differ on a file system that ignores case.
std::string file_stem(std::string_view cell_name) {
  std::string stem = in_lower_case(cell_name.substr(0, kLongestStem));
  for (char& letter : stem) {
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
                       letter == '-' || letter == '=';
    if (!plain) letter = letter == '/' ? '.' : '_';
  }
  return stem;
}

}  // namespace

void name_traces(Plan& plan) {
  std::set<std::string> taken;
  for (PlannedCell& planned : plan.cells) {
    if (!planned.keeps_trace) continue;
    const std::string stem = file_stem(planned.cell.name);
    std::string unique = stem;
    for (unsigned number = 2; !taken.insert(unique).second; ++number) {
      unique = fmt::format("{}.{}", stem, number);
    }
    planned.cell.trace = fmt::format("{}{}.trace", kTracesFolder, unique);
  }
}

bool is_kept_trace(const std::string& path) {
  return path.starts_with(kTracesFolder) && path.ends_with(".trace") &&
         path.find('/', kTracesFolder.size()) == std::string::npos;
}

void set_traces_aside(const std::string& folder) {
  const std::string path = path_from(folder, "results.json");
  results::Results earlier;
  try {
    earlier = results::read(path);
  } catch (const UsageError&) {
    return;  // Results that can't be read refer to no dump.
  }
  bool changed = false;
  for (results::Cell& cell : earlier.cells) {
    if (!is_kept_trace(cell.trace) || !path_exists(path_from(folder, cell.trace))) continue;
    std::string aside = cell.trace;
    for (unsigned number = 1; path_exists(path_from(folder, aside)); ++number) {
      aside = fmt::format("{}.{}", cell.trace, number);
    }
    move_path(path_from(folder, cell.trace), path_from(folder, aside));
    cell.trace = aside;
    changed = true;
  }
  if (changed) results::write(earlier, path);
}

}  // namespace tare::measure
