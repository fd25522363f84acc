// Writes the dumps that ci/test-perfetto opens: a server with two busy threads, one that recurses
// deeply, and one that has been blocked since before they began.
//
//   sample_server FILE BUDGET_KIB REQUESTS fine|coarse
#include <pthread.h>

#include <cstdint>
#include <cstdio>
#include <latch>
#include <optional>
#include <string_view>
#include <thread>

#include "runtime/base/integers.h"
#include "tracers/compact/trace.h"

namespace {

void descend(auto& server, std::uint64_t depth) {
  TARE_SCOPE(server, "descend");
  if (depth > 1) descend(server, depth - 1);
}

void serve(auto& server, const char* thread_name, std::uint64_t requests) {
  pthread_setname_np(pthread_self(), thread_name);
  TARE_SCOPE(server, "serve");
  for (std::uint64_t request = 0; request < requests; ++request) {
    if (request % 8 == 0) TARE_TRACE(server.on_cpu(), "packet of {} bytes", 64 + request % 1400);
    TARE_SCOPE(server, "request");
    {
      TARE_SCOPE(server, "parse");
      descend(server, 1 + request % 5);
    }
    TARE_SCOPE(server, "reply");
    TARE_TRACE(server, "sent {} bytes of {}", static_cast<std::uint32_t>(request % 9973), "/é");
  }
}

bool record(auto&& server, const char* path, std::uint64_t requests) {
  std::latch blocked(1);
  std::latch dumped(1);
  const std::jthread flusher([&] {
    pthread_setname_np(pthread_self(), "flusher");
    TARE_SCOPE(server, "flush");
    TARE_SCOPE(server, "wait for disk");
    TARE_TRACE(server, "waiting for block {}", 42);
    blocked.count_down();
    dumped.wait();
  });
  blocked.wait();
  {
    const std::jthread worker([&] { serve(server, "worker", requests / 2); });
    serve(server, "acceptor", requests / 2);
  }
  std::thread([&] {
    TARE_SCOPE(server, "recurse");
    descend(server, 300);
  }).join();
  TARE_SCOPE(server, "shut down");
  const bool written = server.dump(path);
  if (!written) std::perror(path);
  dumped.count_down();
  return written;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tare::compact;
  const auto number = [&](int at) {
    return argc == 5 ? tare::parse_integer(argv[at]) : std::nullopt;
  };
  if (!number(2) || !number(3)) {
    std::fputs("usage: sample_server FILE BUDGET_KIB REQUESTS fine|coarse\n", stderr);
    return 2;
  }
  const Options options{.name = "server", .budget_bytes = *number(2) << 10};
  const bool written = std::string_view(argv[4]) == "coarse"
                           ? record(CoarseModule(options), argv[1], *number(3))
                           : record(Module(options), argv[1], *number(3));
  return written ? 0 : 1;
}
