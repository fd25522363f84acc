#include "reports/page/folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

constexpr std::string_view kListName = ".tare-report";
constexpr std::string_view kListHeader = "tare-report-files 1";
constexpr std::string_view kStemLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::size_t kLongestStem = 80;

void make_directories(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string parent = path.substr(0, end);
    if (mkdir(parent.c_str(), 0777) != 0 && errno != EEXIST) {
      throw UsageError(fmt::format("{}: cannot make the folder: {}", parent, std::strerror(errno)));
    }
  }
}

// The list may have come with someone else's results, so it is trusted with nothing elsewhere.
bool could_be_ours(std::string_view file) {
  return (file.starts_with("plots/") || file.starts_with("series/")) &&
         std::count(file.begin(), file.end(), '/') == 1;
}

std::vector<std::string> read_list(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) return {};
  const std::string contents = read_file(path, 16 * kMiB);
  std::string_view rest = without_bom(contents);
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (lines.empty() || lines.front() != kListHeader) return {};
  std::erase_if(lines, [](const std::string& line) { return !could_be_ours(line); });
  return lines;
}

}  // namespace

Folder::Folder(std::string dir) : dir_(std::move(dir)) {
  make_directories(dir_);
  stale_ = read_list(path(kListName));
}

std::string Folder::path(std::string_view file) const {
  return fmt::format("{}{}{}", dir_, dir_.ends_with('/') ? "" : "/", file);
}

std::string Folder::new_stem(const std::string& subfolder, std::string_view wish) {
  std::string base;
  for (char letter : wish.substr(0, kLongestStem)) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (kStemLetters.find(letter) != std::string_view::npos) {
      base += letter;
    } else if (!base.empty() && base.back() != '-') {
      base += '-';
    }
  }
  if (base.ends_with('-')) base.pop_back();
  if (base.empty()) base = "unnamed";
  std::string stem = base;
  for (int copy = 2; contains(stems_, join_nonempty({subfolder, stem}, "/")); ++copy) {
    stem = fmt::format("{}-{}", base, copy);
  }
  stems_.push_back(join_nonempty({subfolder, stem}, "/"));
  return stem;
}

void Folder::claim(const std::string& file) {
  make_directories(path(file.substr(0, file.find('/'))));
  claimed_.push_back(file);
  // Listed before it exists, so that a report cut short leaves no orphan.
  if (std::erase(stale_, file) == 0) save_list();
  unlink(path(file).c_str());
}

void Folder::write(const std::string& file, std::string_view contents) {
  claim(file);
  write_file_atomically(path(file), contents);
}

void Folder::remove_stale() {
  for (const std::string& file : stale_) unlink(path(file).c_str());
  stale_.clear();
  save_list();
}

void Folder::save_list() const {
  write_file_atomically(path(kListName),
                        join_nonempty({std::string(kListHeader), join_nonempty(claimed_, "\n"),
                                       join_nonempty(stale_, "\n")},
                                      "\n") +
                            "\n");
}

}  // namespace tare::reports
