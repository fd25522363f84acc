#include "harness/command/output.h"

#include <fstream>
#include <vector>

#include "runtime/base/units.h"

namespace tare::command {

void for_each_line(const std::string& path, FunctionRef<void(std::string_view)> visit) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> line(64 * kKiB);
  while (file.getline(line.data(), std::ssize(line)).gcount() > 0) {
    const auto length = static_cast<std::size_t>(file.gcount());
    if (file.good()) line[length - 1] = '\n';  // getline() counts the break, and stores a 0.
    visit({line.data(), length});
    if (!file.eof()) file.clear();
  }
}

std::size_t count_lines_with(const std::string& path, std::string_view text) {
  std::size_t count = 0;
  for_each_line(path, [&](std::string_view line) {
    if (line.find(text) != std::string_view::npos) ++count;
  });
  return count;
}

}  // namespace tare::command
