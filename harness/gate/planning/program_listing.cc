// Lists a program's benchmarks. The program may print other text to standard output too. To find
// that text, it is run again with a filter that matches nothing. The text may vary between runs.
#include <algorithm>
#include <map>

#include "harness/gate/planning/program.h"

namespace tare::gate {
namespace {

using LineCounts = std::map<std::string, std::ptrdiff_t>;

LineCounts count_lines(const std::string& text) {
  LineCounts counts;
  for (const std::string& line : pieces_of(text, '\n')) ++counts[line];
  return counts;
}

}  // namespace

results::Cell Program::list(std::vector<ListedBenchmark>& benchmarks, double timeout_s) const {
  if (is_go_) return list_go(benchmarks, timeout_s);
  const auto listing = [&](const std::string& filter) {
    return launch({},
                  {"--benchmark_list_tests=true", "--benchmark_format=console",
                   "--benchmark_filter=" + filter},
                  timeout_s, ScratchFolder());
  };
  const launch::LaunchResult all = listing(".");
  if (all.exit_code != 0) return failed_cell(all.message("asked for its list, it"));
  const std::string other_text = listing("-.").output;
  const LineCounts others = count_lines(other_text);
  const std::ptrdiff_t other_lines = std::ranges::count(other_text, '\n');

  Strings lines;
  LineCounts unmatched = others;
  for (const std::string& line : pieces_of(all.output, '\n')) {
    if (unmatched[line] > 0) {
      --unmatched[line];
    } else if (!line.empty()) {
      lines.push_back(line);
    }
  }
  // The names are consecutive lines. If the other text varied, a line at either end of the list
  // counts as a name only if filtering for it makes the program list it.
  const auto expected = std::ranges::count(all.output, '\n') - other_lines;
  const bool has_changed =
      std::ssize(lines) != expected ||
      std::ranges::any_of(unmatched, [](const auto& line) { return line.second > 0; });
  const auto is_name = [&](const std::string& line) {
    const auto other = others.find(line);
    return count_lines(listing(exact_filter(line)).output)[line] >
           (other != others.end() ? other->second : 0);
  };
  while (has_changed && !lines.empty() && !is_name(lines.back())) lines.pop_back();
  if (has_changed) lines.erase(lines.begin(), std::ranges::find_if(lines, is_name));
  if (std::ssize(lines) < expected) {
    return failed_cell(
        "its benchmarks' names can't be told from what else it prints: print that to standard "
        "error, or in whole lines");
  }
  if (lines.empty()) return failed_cell("it lists no benchmark: is it a Google Benchmark program?");

  std::map<std::string, unsigned> namesakes;
  for (const std::string& name : lines) benchmarks.push_back({name, ++namesakes[name]});
  for (ListedBenchmark& benchmark : benchmarks) benchmark.namesakes = namesakes[benchmark.name];
  return {};
}

}  // namespace tare::gate
