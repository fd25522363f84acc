#include "runtime/base/paths.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/random.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

fs::file_type type_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

}  // namespace

ScratchFolder::ScratchFolder() : owner_(getpid()) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  path_ = absolute_path(parent + "/tare-XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) {
    throw UsageError(
        fmt::format("{}: cannot make a folder there: {}", parent, std::strerror(errno)),
        "set TMPDIR to a folder that you can write to");
  }
}

ScratchFolder::~ScratchFolder() {
  if (getpid() == owner_) remove_tree(path_);
}

bool path_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) { return type_of(path) == fs::file_type::directory; }

bool is_stream(const std::string& path) {
  const fs::file_type type = type_of(path);
  return type == fs::file_type::fifo || type == fs::file_type::socket ||
         type == fs::file_type::character;
}

Strings folder_entries(const std::string& folder) {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; next != end; next.increment(error)) {
    names.push_back(next->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string folder_of(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string path_from(const std::string& folder, const std::string& path) {
  return folder == "." ? path : (fs::path(folder) / path).string();
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : full.string();
}

std::string own_program_path() { return fs::read_symlink("/proc/self/exe").string(); }

std::string find_program(const std::string& name) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    const std::string path = (fs::path(folder.empty() ? "." : folder) / name).string();
    if (access(path.c_str(), X_OK) == 0 && !is_folder(path)) return path;
  }
  return {};
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw UsageError(fmt::format("{}: cannot make the folder: {}", path, error.message()));
}

void move_path(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) throw UsageError(fmt::format("{}: cannot move to {}: {}", from, to, error.message()));
}

void remove_tree(const std::string& path) noexcept {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::uint64_t digest_of_file(const std::string& path) {
  const OwnedFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
  std::vector<std::uint64_t> words(8192);
  std::uint64_t digest = 0;
  while (true) {
    const ssize_t got =
        file.get() < 0 ? -1 : read(file.get(), words.data(), words.size() * kWordBytes);
    if (got < 0) throw UsageError(fmt::format("{}: cannot read: {}", path, std::strerror(errno)));
    if (got == 0) return digest;
    // The rest of a last, partial word is left from the previous block, so equal files still agree.
    const auto bytes = static_cast<std::size_t>(got);
    for (std::size_t at = 0; at * kWordBytes < bytes; ++at) digest = fold(digest, words[at]);
    digest = fold(digest, bytes);
  }
}

}  // namespace tare
