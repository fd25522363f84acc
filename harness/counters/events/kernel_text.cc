#include "harness/counters/events/kernel_text.h"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/base/edit_distance.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::counters {
namespace {

constexpr std::size_t kMostSuggestions = 5;

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::vector<unsigned> parse_ranges(std::string_view text, unsigned limit) {
  std::vector<unsigned> numbers;
  for (const std::string& range : pieces_of(text, ',')) {
    const Strings ends = pieces_of(range, '-');
    if (ends.empty() || ends.size() > 2) return {};
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (!first || !last || *first > *last || *last >= limit) return {};
    for (auto at = static_cast<unsigned>(*first); at <= *last; ++at) numbers.push_back(at);
  }
  return numbers;
}

std::string join_notes(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "; ") + second;
}

std::string kernel_text(const std::string& path) {
  try {
    return std::string(trim(read_file(path, 64 * kMiB)));
  } catch (const UsageError&) {
    return {};
  }
}

Strings folder_entries(const std::string& path) {
  Strings names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  closedir(folder);
  std::sort(names.begin(), names.end());
  return names;
}

UsageError no_such(std::string_view kind, std::string_view name, const Strings& valid) {
  const std::string wanted = in_lower_case(name);
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  for (const std::string& candidate : valid) {
    const std::string lower = in_lower_case(candidate);
    // "energy-pkg" is nearer to "power/energy-pkg/" than its distance says.
    const bool within = wanted.size() > 3 && lower.find(wanted) != std::string::npos;
    ranked.emplace_back(std::min(edit_distance(wanted, lower), within ? 2 : SIZE_MAX), candidate);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  Strings nearest;
  for (const auto& [distance, candidate] : ranked) nearest.emplace_back(candidate);
  return UsageError(
      fmt::format("there is no {} '{}'", kind, name),
      nearest.empty() ? "there are none to choose from" : "the nearest are: " + join(nearest));
}

}  // namespace tare::counters
