#include "workloads/fibers/descriptor.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "workloads/fibers/scheduler.h"

namespace tare::fibers {
namespace {

// Whether a call that returned `result` must wait. Out of line because it reads errno: see
// `checked`.
[[gnu::noinline]] bool would_block(ssize_t result, const char* call) {
  if (result >= 0) return false;
  if (errno != EAGAIN) checked(-1, call);
  return true;
}

}  // namespace

Descriptor::Descriptor(FiberCore& self, OwnedFd fd)
    : fd_(std::move(fd)), poller_(self.worker().scheduler().shared_poller()) {
  struct stat status{};
  checked(fstat(fd_.get(), &status), "fstat");
  is_socket_ = S_ISSOCK(status.st_mode);
  const int flags = checked(fcntl(fd_.get(), F_GETFL), "fcntl");
  checked(fcntl(fd_.get(), F_SETFL, flags | O_NONBLOCK), "fcntl");
  watch_ = &poller_->add(fd_.get());
}

Descriptor::~Descriptor() {
  if (poller_) poller_->remove(fd(), *watch_);
}

std::size_t Descriptor::read_some(FiberCore& self, std::span<std::byte> into) {
  for (safepoint_or_cancel(self);; wait_readable(self)) {
    const ssize_t count =
        is_socket_ ? recv(fd(), into.data(), into.size(), 0) : read(fd(), into.data(), into.size());
    if (!would_block(count, "read")) return static_cast<std::size_t>(count);
  }
}

bool Descriptor::read_all(FiberCore& self, std::span<std::byte> into) {
  while (!into.empty()) {
    const std::size_t count = read_some(self, into);
    if (count == 0) return false;
    into = into.subspan(count);
  }
  return true;
}

void Descriptor::write_all(FiberCore& self, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    safepoint_or_cancel(self);
    const ssize_t count = is_socket_ ? send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL)
                                     : write(fd(), bytes.data(), bytes.size());
    if (would_block(count, "write")) {
      wait_writable(self);
    } else {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
  }
}

bool Descriptor::wait_readable(FiberCore& self, std::uint64_t deadline_ns) {
  return poller_->wait(self, *watch_, watch_->reading, deadline_ns);
}

bool Descriptor::wait_writable(FiberCore& self, std::uint64_t deadline_ns) {
  return poller_->wait(self, *watch_, watch_->writing, deadline_ns);
}

}  // namespace tare::fibers
