#include "runtime/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

UsageError file_error(std::string_view verb, const std::string& path, int error) {
  return UsageError(fmt::format("{}: cannot {}: {}", path, verb, std::strerror(error)));
}

UsageError too_large(const std::string& path, std::size_t limit_bytes) {
  return UsageError(
      fmt::format("{}: larger than the limit of {}", path, format_bytes(limit_bytes)));
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw file_error("read", path, errno);
  std::string contents;
  struct stat status{};
  if (fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > limit_bytes) throw too_large(path, limit_bytes);
    contents.reserve(size);
  }
  std::array<char, 16 * 1024> buffer{};
  while (const std::size_t got = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    if (contents.size() + got > limit_bytes) throw too_large(path, limit_bytes);
    contents.append(buffer.data(), got);
  }
  if (std::ferror(file.get()) != 0) throw file_error("read", path, errno);
  return contents;
}

std::string_view without_bom(std::string_view text) noexcept {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

void write_file_atomically(const std::string& path, std::string_view contents) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, gettid());
  const File file(std::fopen(temporary.c_str(), "wbe"));
  if (!file) throw file_error("write", path, errno);
  const bool written =
      contents.empty() || std::fwrite(contents.data(), contents.size(), 1, file.get()) == 1;
  if (!written || std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int error = errno;
    unlink(temporary.c_str());
    throw file_error("write", path, error);
  }
}

}  // namespace tare
