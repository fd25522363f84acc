// TCP connections from this process to itself.
#pragma once

#include <cstdint>

#include "workloads/fibers/descriptor.h"

namespace tare::fibers {

// Listens on 127.0.0.1, at a port that the kernel picks. Throws as Descriptor does.
class Loopback {
 public:
  struct Ends {
    Descriptor client;
    Descriptor server;
  };

  explicit Loopback(FiberCore& self);

  // Makes a connection, with Nagle's algorithm off. A connection from anyone else is closed unread.
  Ends connect(FiberCore& self);
  std::uint16_t port() const noexcept { return port_; }

 private:
  Descriptor listener_;
  std::uint16_t port_ = 0;
};

// Raises the process's soft limit on open descriptors towards `wanted`, and returns the limit.
std::uint64_t allow_descriptors(std::uint64_t wanted) noexcept;

}  // namespace tare::fibers
