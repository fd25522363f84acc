#include "reports/results/results.h"

#include <array>

#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::results {
namespace {

constexpr std::array<std::string_view, 4> kStatusNames{"ok", "failed", "out-of-memory", "skipped"};
constexpr std::size_t kLargestFileBytes = 512 * kMiB;

}  // namespace

std::string_view to_string(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

std::optional<Status> parse_status(std::string_view text) {
  for (std::size_t i = 0; i < kStatusNames.size(); ++i) {
    if (kStatusNames[i] == text) return static_cast<Status>(i);
  }
  return std::nullopt;
}

Results read(const std::string& path) {
  return from_json(read_file(path, kLargestFileBytes), path);
}

void write(const Results& results, const std::string& path) {
  write_file_atomically(path, to_json(results));
}

}  // namespace tare::results
