#include "workloads/fibers/loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

#include "runtime/base/clock.h"
#include "workloads/fibers/select.h"

namespace tare::fibers {
namespace {

// How often to look whether a connection that has not arrived has failed.
constexpr std::uint64_t kConnectCheckNs = kNsPerSecond / 10;

struct Address {
  sockaddr_in ip{};
  socklen_t bytes = sizeof(sockaddr_in);

  sockaddr* generic() noexcept { return reinterpret_cast<sockaddr*>(&ip); }
};

Address loopback_address(std::uint16_t port) {
  return {{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}}};
}

Address address_of(int socket) {
  Address own;
  checked(getsockname(socket, own.generic(), &own.bytes), "getsockname");
  return own;
}

OwnedFd tcp_socket() {
  OwnedFd fd(checked(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket"));
  const int on = 1;  // Accepted sockets inherit it.
  checked(setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  return fd;
}

OwnedFd listening_socket() {
  OwnedFd fd = tcp_socket();
  Address any_port = loopback_address(0);
  checked(bind(fd.get(), any_port.generic(), any_port.bytes), "bind to 127.0.0.1");
  checked(listen(fd.get(), SOMAXCONN), "listen");
  return fd;
}

// These two are out of line because they read errno: see `checked`.
[[gnu::noinline]] OwnedFd connecting_socket(std::uint16_t port) {
  OwnedFd fd = tcp_socket();
  Address to = loopback_address(port);
  if (connect(fd.get(), to.generic(), to.bytes) < 0 && errno != EINPROGRESS) {
    checked(-1, "connect to 127.0.0.1");
  }
  return fd;
}

// The result holds no descriptor if no connection is waiting.
[[gnu::noinline]] OwnedFd try_accept(int listener, Address& peer) {
  const int fd = accept4(listener, peer.generic(), &peer.bytes, SOCK_CLOEXEC);
  return OwnedFd(fd < 0 && errno == EAGAIN ? fd : checked(fd, "accept"));
}

void throw_if_failed(int socket) {
  int error = 0;
  socklen_t bytes = sizeof error;
  checked(getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &bytes), "getsockopt");
  if (error != 0) throw std::system_error(error, std::generic_category(), "connect to 127.0.0.1");
}

}  // namespace

Loopback::Loopback(FiberCore& self)
    : listener_(self, listening_socket()), port_(ntohs(address_of(listener_.fd()).ip.sin_port)) {}

Loopback::Ends Loopback::connect(FiberCore& self) {
  OwnedFd client = connecting_socket(port_);
  const sockaddr_in own = address_of(client.get()).ip;
  for (;;) {
    Address peer;
    OwnedFd server = try_accept(listener_.fd(), peer);
    if (server.get() < 0) {
      throw_if_failed(client.get());
      listener_.wait_readable(self, deadline_after(kConnectCheckNs));
    } else if (peer.ip.sin_port == own.sin_port && peer.ip.sin_addr.s_addr == own.sin_addr.s_addr) {
      return {{self, std::move(client)}, {self, std::move(server)}};
    }
  }
}

std::uint64_t allow_descriptors(std::uint64_t wanted) noexcept {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{std::min<rlim_t>(wanted, limit.rlim_max), limit.rlim_max};
  const bool changed = raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0;
  return changed ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace tare::fibers
