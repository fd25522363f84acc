#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/base/futex.h"
#include "runtime/base/owned_fd.h"
#include "workloads/fibers/fiber_core.h"

namespace tare::fibers {

using tare::OwnedFd;  // The manual shows it beside Descriptor.

class Poller;
struct Watch;

// A socket, pipe or anything else that epoll takes, on which a fiber parks instead of blocking its
// worker. One fiber at a time may read it and one may write it, and none may be doing so when it is
// destroyed. It can be used only in the call of run_fibers that made it, but may be destroyed
// later.
//
// Every operation is a safepoint, so bytes in the collected heap must be pinned. Operations throw
// Cancelled and std::system_error.
class Descriptor {
 public:
  // Makes `fd` non-blocking.
  Descriptor(FiberCore& self, OwnedFd fd);
  Descriptor(Descriptor&&) noexcept = default;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  // Parks until there are bytes, and returns how many it took: 0 at the end of the stream.
  std::size_t read_some(FiberCore& self, std::span<std::byte> into);
  // False if the stream ends first.
  [[nodiscard]] bool read_all(FiberCore& self, std::span<std::byte> into);
  // Throws if a socket's peer has gone, and raises no SIGPIPE.
  void write_all(FiberCore& self, std::span<const std::byte> bytes);

  // For making other calls on fd(): wait here after one returns EAGAIN. False means that the
  // deadline has passed; true means only that the call is worth trying again.
  bool wait_readable(FiberCore& self, std::uint64_t deadline_ns = kForever);
  bool wait_writable(FiberCore& self, std::uint64_t deadline_ns = kForever);
  int fd() const noexcept { return fd_.get(); }

 private:
  OwnedFd fd_;
  bool is_socket_ = false;
  std::shared_ptr<Poller> poller_;  // Null once moved from.
  Watch* watch_ = nullptr;
};

}  // namespace tare::fibers
