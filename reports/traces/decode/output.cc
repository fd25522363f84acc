#include "reports/traces/decode/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/base/errors.h"

namespace tare::decode {
namespace {

UsageError already_there(const std::string& path) {
  return UsageError(path + ": already exists, and decoding never replaces a file",
                    "remove it, or give --out another folder");
}

UsageError failure(const std::string& path, const char* action) {
  const std::string cause = std::strerror(errno);
  return UsageError(path + ": cannot " + action + ": " + cause);
}

}  // namespace

Output::Output() : name_("standard output"), fd_(STDOUT_FILENO) {}

Output::Output(const std::string& folder, const std::string& file)
    : name_(folder + (folder.ends_with('/') ? "" : "/") + file), fd_(-1), is_file_(true) {
  struct stat status{};
  if (lstat(name_.c_str(), &status) == 0) throw already_there(name_);
  // A file with no name leaves nothing behind, however the process ends.
  fd_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (fd_ >= 0) return;
  temporary_ = folder + "/." + file + "." + std::to_string(getpid()) + ".tmp";
  fd_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (fd_ < 0) fail();
}

Output::Output(std::string path)
    : name_(std::move(path)),
      fd_(open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)),
      is_file_(true),
      has_name_(true) {
  if (fd_ < 0) fail();
}

Output::~Output() {
  if (is_file_) close(fd_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::fail() const { throw failure(name_, "write"); }

void Output::flush() {
  for (std::size_t done = 0; done < buffer_.size();) {
    const ssize_t wrote = write(fd_, buffer_.data() + done, buffer_.size() - done);
    if (wrote >= 0) {
      done += wrote;
    } else if (errno == EPIPE) {
      throw PipeClosed{};
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = fd_, .events = POLLOUT, .revents = 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
  buffer_.clear();
}

bool Output::link_into_place() const {
  if (temporary_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(fd_);
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }
  // Both calls refuse to replace a file. NFS lacks the first, and FAT the second.
  return renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, name_.c_str(), RENAME_NOREPLACE) == 0 ||
         link(temporary_.c_str(), name_.c_str()) == 0;
}

void Output::finish() {
  flush();
  if (!is_file_ || has_name_ || (fsync(fd_) == 0 && link_into_place())) return;
  if (errno == EEXIST) throw already_there(name_);
  fail();
}

bool is_empty_folder(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) throw failure(path, "list the folder");
  bool empty = true;
  while (const dirent* entry = readdir(folder)) empty = empty && entry->d_name[0] == '.';
  closedir(folder);
  return empty;
}

}  // namespace tare::decode
