#include "tracers/compact/reader/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "runtime/base/errors.h"
#include "tracers/compact/system.h"

namespace tare::compact {

TraceFile TraceFile::open(const std::string& path) {
  TraceFile file(path);
  file.fd_ = OwnedFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.fd() < 0 || fstat(file.fd(), &status) != 0) file.fail("read");
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) return file;

  TraceFile copy = temporary(path);
  std::vector<char> buffer(1 << 16);
  while (const ssize_t got = ::read(file.fd(), buffer.data(), buffer.size())) {
    if (got < 0 && errno != EINTR) file.fail("read");
    if (got > 0) copy.append(buffer.data(), got);
  }
  return copy;
}

TraceFile TraceFile::temporary(const std::string& name) {
  TraceFile file(name);
  const char* folder = std::getenv("TMPDIR");
  file.fd_ =
      OwnedFd(::open(folder != nullptr ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file.fd() < 0) file.fd_ = OwnedFd(memfd_create("tare-trace", MFD_CLOEXEC));
  if (file.fd() < 0) file.fail("make a temporary file");
  return file;
}

std::uint64_t TraceFile::size() const {
  struct stat status{};
  if (fstat(fd(), &status) != 0) fail("read");
  return status.st_size;
}

bool TraceFile::has_writer() const {
  if (flock(fd(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(fd(), LOCK_UN);
  return false;
}

void TraceFile::read(std::uint64_t offset, void* to, std::size_t size) const {
  auto* bytes = static_cast<char*>(to);
  while (size > 0) {
    const ssize_t got = pread(fd(), bytes, size, static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail("read");
    if (got == 0) return static_cast<void>(std::memset(bytes, 0, size));
    bytes += got;
    offset += got;
    size -= got;
  }
}

void TraceFile::write(std::uint64_t offset, const void* data, std::size_t size) const {
  if (lseek(fd(), static_cast<off_t>(offset), SEEK_SET) < 0) fail("write a temporary file");
  append(data, size);
}

void TraceFile::append(const void* data, std::size_t size) const {
  if (!write_all(fd(), data, size)) fail("write a temporary file");
}

void TraceFile::fail(const std::string& action) const {
  const std::string cause = std::strerror(errno);
  throw UsageError(name_ + ": cannot " + action + ": " + cause);
}

FileMapping::FileMapping(const TraceFile& file, std::size_t size)
    : data_(mmap(nullptr, size, PROT_READ, MAP_SHARED, file.fd(), 0)), size_(size) {
  if (data_ == MAP_FAILED) file.fail("map");
}

FileMapping::~FileMapping() { munmap(data_, size_); }

}  // namespace tare::compact
