#include "runtime/base/kernel_files.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "runtime/base/integers.h"
#include "runtime/base/strings.h"

namespace tare {

std::string kernel_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::string(trim(text.view()));
}

std::optional<std::uint64_t> number_in_file(const std::string& path, std::string_view key) {
  std::istringstream words(kernel_text(path));
  std::string word;
  while (word != key && words >> word) continue;
  return words >> word ? parse_integer(word) : std::nullopt;
}

std::size_t count_own_mappings() {
  // Counted as it is read, because memory for the whole text could add a mapping.
  std::ifstream mappings("/proc/self/maps");
  return static_cast<std::size_t>(std::count(std::istreambuf_iterator<char>(mappings), {}, '\n'));
}

}  // namespace tare
