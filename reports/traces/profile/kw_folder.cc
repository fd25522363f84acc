#include "reports/traces/profile/kw_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "reports/traces/profile/kw_rows.h"
#include "runtime/base/errors.h"
#include "runtime/base/integers.h"

namespace tare::profile {
namespace {

namespace fs = std::filesystem;

bool is_csv(const fs::path& path) {
  return path.extension() == ".csv" || path.extension() == ".CSV";
}

std::optional<std::uint64_t> thread_number(const fs::path& path) {
  return parse_integer(path.stem().string());
}

// Refuses a pipe, because each file is read more than once.
std::string regular_file(const fs::path& path) {
  if (fs::is_regular_file(path)) return path;
  throw UsageError(path.string() +
                   (fs::exists(path) ? ": is not a regular file" : ": there is no such file"));
}

bool has_rows(const std::string& path) {
  struct FirstRow {};
  try {
    read_kw_rows(path, [](const decode::CallRow& /*row*/) { throw FirstRow{}; });
  } catch (const FirstRow&) {
    return true;
  }
  return false;
}

}  // namespace

bool is_kw_path(const std::string& path) {
  std::error_code ignored;
  return is_csv(path) || fs::is_directory(path, ignored);
}

KwFolder::KwFolder(const std::string& path) {
  try {
    if (!fs::is_directory(path)) files_[thread_number(path).value_or(0)] = regular_file(path);
    const std::vector<std::string> inner =
        files_.empty() ? add_files_of(path) : std::vector<std::string>{};
    if (files_.empty() && inner.size() == 1) add_files_of(inner.front());
    if (files_.empty()) {
      throw UsageError(path + ": is not a kw tracing folder, as it has no file like 0.csv",
                       inner.size() > 1 ? "name one run's folder, such as " + inner.back()
                                        : "name a folder that kw wrote, or a compact trace's file");
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(path + ": cannot read: " + error.code().message());
  }
  std::erase_if(files_, [](const auto& file) { return !has_rows(file.second); });
  if (files_.empty()) notices_.push_back(path + " has no rows");
}

std::vector<std::string> KwFolder::add_files_of(const std::string& folder) {
  std::vector<std::string> inner;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name == decode::kUnfinishedFolder) {
      throw UsageError(folder + ": tare decode has not finished writing this folder",
                       "if it was stopped, remove the folder and decode again");
    }
    if (name.starts_with('.')) continue;
    const std::optional<std::uint64_t> number = thread_number(name);
    if (!is_csv(name)) {
      if (entry.is_directory()) inner.push_back(entry.path());
    } else if (!number) {
      notices_.push_back(entry.path().string() + " is left out, as its name is no thread's number");
    } else if (!files_.emplace(*number, regular_file(entry.path())).second) {
      throw UsageError(fmt::format("{} and {} are both thread {}", files_[*number],
                                   entry.path().string(), *number));
    }
  }
  std::sort(inner.begin(), inner.end());
  return inner;
}

void KwFolder::read(decode::CallSink& sink) const {
  std::uint64_t next = 0;
  for (const auto& [number, path] : files_) {
    for (; next < std::min<std::uint64_t>(number, files_.size()); ++next) {
      sink.begin_thread({next});
      sink.end_thread();
    }
    ++next;
    sink.begin_thread({number});
    read_kw_rows(path, [&](const decode::CallRow& row) { sink.add(row); });
    sink.end_thread();
  }
}

}  // namespace tare::profile
