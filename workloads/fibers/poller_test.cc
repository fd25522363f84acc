#include <fcntl.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <deque>
#include <thread>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"
#include "tare/workload.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/loopback.h"
#include "workloads/fibers/testing.h"
#include "workloads/fibers/wait_group.h"

namespace tare::fibers::testing {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> fds{};
    checked(pipe2(fds.data(), O_CLOEXEC), "pipe2");
    out = OwnedFd(fds[0]);
    in = OwnedFd(fds[1]);
  }
  void put_byte() const { EXPECT_EQ(write(in.get(), "x", 1), 1); }

  OwnedFd out;
  OwnedFd in;
};

// With buffers so small that writers park too.
Loopback::Ends narrow_socket_pair(FiberCore& self) {
  std::array<int, 2> fds{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()), "socketpair");
  const int least = 1;
  for (const int fd : fds) setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &least, sizeof least);
  return {{self, OwnedFd(fds[0])}, {self, OwnedFd(fds[1])}};
}

std::size_t read_a_byte(FiberCore& self, Descriptor& from) {
  std::array<std::byte, 1> byte{};
  return from.read_some(self, byte);
}

// Counts the hits of each probe.
class ProbeTally {
 public:
  int operator[](Probe probe) const { return hits_[static_cast<std::size_t>(probe)]; }

 private:
  std::array<std::atomic<int>, kProbeNames.size()> hits_{};
  ProbeAttachment attachment_{
      [](void* tally, const ProbeHit& hit) noexcept {
        ++static_cast<ProbeTally*>(tally)->hits_[static_cast<std::size_t>(hit.probe)];
      },
      this};
};

TEST(Poller, AWorkerThatWaitsForADescriptorIsNoDeadlockAndHoldsUpNoPause) {
  for (const std::size_t workers : {1, 3}) {
    const ProbeTally probes;
    Pipe pipe;
    TestRuntime runtime;
    std::atomic<bool> reading = false;
    std::jthread outsider([&] {
      while (!reading || probes[Probe::rt__sleep__check__sleep] == 0) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      ThreadHeap(runtime.world, runtime.collector).collect();
      pipe.put_byte();
    });
    runtime.run(workers, [&](TestFiber& self) {
      Descriptor out(self, std::move(pipe.out));
      reading = true;
      EXPECT_EQ(read_a_byte(self, out), 1U);
    });
    outsider.join();
    EXPECT_EQ(runtime.world.pauses().size(), 1U);
    EXPECT_TRUE(workers > 1 || probes[Probe::rt__sleep__check__uv__wake] == 1);
  }
}

TEST(Poller, ADeadlockIsStillFoundOnceNoFiberWaitsForADescriptor) {
  for (const std::size_t workers : {1, 3}) {
    Pipe pipe;
    Channel<int> silent;
    const auto give_up_and_hang = [&](TestFiber& self) {
      Descriptor out(self, std::move(pipe.out));
      const std::uint64_t deadline_ns = deadline_after(kNsPerMs);
      EXPECT_FALSE(out.wait_readable(self, deadline_ns));
      EXPECT_GE(monotonic_ns(), deadline_ns);
      silent.receive(self);
    };
    EXPECT_THROW(run(workers, give_up_and_hang), Deadlock);
  }
}

TEST(Poller, AWorkerThatIsNeverIdleStillPolls) {
  const ProbeTally probes;
  Pipe pipe;
  bool arrived = false;
  run(1, [&](TestFiber& self) {
    self.spawn([&](TestFiber& reader) {
      Descriptor out(reader, std::move(pipe.out));
      arrived = read_a_byte(reader, out) == 1;
    });
    self.yield();
    pipe.put_byte();
    while (!arrived) self.yield();
  });
  EXPECT_EQ(probes[Probe::rt__sleep__check__sleep], 0);
  EXPECT_GT(probes[Probe::rt__start__process__events], 0);
  EXPECT_EQ(probes[Probe::rt__start__process__events], probes[Probe::rt__finish__process__events]);
}

TEST(Poller, AnIdleWorkerPollsForABusyOne) {
  Pipe pipe;
  std::atomic<bool> arrived = false;
  run(2, [&](TestFiber& self) {
    Descriptor out(self, std::move(pipe.out));
    self.sleep_for(kNsPerMs);
    self.spawn([&](TestFiber& fiber) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      pipe.put_byte();
      for (; !arrived; std::this_thread::yield()) fiber.safepoint();
    });
    EXPECT_EQ(read_a_byte(self, out), 1U);
    arrived = true;
  });
}

TEST(Poller, AFailureUnwindsFibersThatWaitForDescriptors) {
  for (const std::size_t workers : {1, 3}) {
    std::optional<Loopback::Ends> ends;  // They outlive the run.
    const auto fail = [&](TestFiber& self) {
      ends.emplace(narrow_socket_pair(self));
      self.spawn([&](TestFiber& fiber) {
        read_a_byte(fiber, ends->client);
        ADD_FAILURE() << "the read returned";
      });
      self.spawn([&](TestFiber& fiber) {
        ends->client.write_all(fiber, std::vector<std::byte>(kMiB));
        ADD_FAILURE() << "the write returned";
      });
      self.sleep_for(2 * kNsPerMs);
      throw CheckFailure("wrong");
    };
    EXPECT_THROW(run(workers, fail), CheckFailure);
  }
}

TEST(Poller, ReportsAClosedPeerAndMisuse) {
  run(1, [](TestFiber& self) {
    Loopback::Ends ends = narrow_socket_pair(self);
    self.spawn([&](TestFiber& fiber) {
      EXPECT_THROW(read_a_byte(fiber, ends.client), std::logic_error);
      const Descriptor closing = std::move(ends.server);
    });
    std::array<std::byte, 1> byte{};
    EXPECT_FALSE(ends.client.read_all(self, byte));
    EXPECT_THROW(ends.client.write_all(self, byte), std::system_error);
    EXPECT_THROW(Descriptor(self, OwnedFd()), std::system_error);
  });
}

TEST(Loopback, PairsItsOwnEndsThoughAnotherConnectionComesFirst) {
  run(1, [](TestFiber& self) {
    Loopback loopback(self);
    const OwnedFd other(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in to{AF_INET, htons(loopback.port()), {htonl(INADDR_LOOPBACK)}};
    ASSERT_EQ(connect(other.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
    Loopback::Ends ends = loopback.connect(self);
    ends.client.write_all(self, std::array{std::byte{7}});
    EXPECT_EQ(read_a_byte(self, ends.server), 1U);
  });
}

// A writer, an echo and a reader share each connection, and move a seeded stream in pieces of
// random sizes, with random yields, sleeps, deadlines and collections. A lost wake hangs it.
class EchoStress {
 public:
  explicit EchoStress(std::uint64_t seed) : seed_(seed) {}

  // Later rounds reuse the poller's records of the earlier ones.
  void run_round(TestFiber& self, Loopback& loopback, std::uint64_t round) {
    connections_.clear();
    running_.add(3 * kConnections);
    for (std::uint64_t index = 0; index < kConnections; ++index) {
      Loopback::Ends& ends = connections_.emplace_back(index % 2 == 0 ? loopback.connect(self)
                                                                      : narrow_socket_pair(self));
      const std::uint64_t stream = 3 * (round * kConnections + index);
      self.spawn([this, &ends, stream](TestFiber& fiber) { produce(fiber, ends.client, stream); });
      self.spawn([this, &ends, stream](TestFiber& fiber) { echo(fiber, ends.server, stream); });
      self.spawn([this, &ends, stream](TestFiber& fiber) { consume(fiber, ends.client, stream); });
    }
    running_.wait(self);
  }

 private:
  static constexpr std::uint64_t kConnections = 6;
  static constexpr std::size_t kStreamBytes = 24 * kKiB;
  static constexpr std::uint32_t kLargestPiece = 3000;

  static std::vector<std::byte> content(std::uint64_t stream) {
    std::vector<std::byte> bytes(kStreamBytes);
    Random random(stream);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
    return bytes;
  }

  static void dawdle(TestFiber& self, Random& random) {
    const std::uint32_t way = random.below(16);
    if (way == 0) self.collect();
    if (way == 1) self.yield();
    if (way == 2) self.sleep_for(random.below(200'000));
  }

  void produce(TestFiber& self, Descriptor& to, std::uint64_t stream) {
    Random random(seed_, stream);
    const std::vector bytes = content(stream);
    for (std::span left(bytes); !left.empty(); dawdle(self, random)) {
      const std::size_t count = std::min<std::size_t>(left.size(), 1 + random.below(kLargestPiece));
      to.write_all(self, left.first(count));
      left = left.subspan(count);
    }
    shutdown(to.fd(), SHUT_WR);
    running_.done(self);
  }

  void echo(TestFiber& self, Descriptor& peer, std::uint64_t stream) {
    Random random(seed_, stream + 1);
    std::array<std::byte, kLargestPiece> piece{};
    while (const std::size_t count =
               peer.read_some(self, std::span(piece).first(1 + random.below(kLargestPiece)))) {
      peer.write_all(self, std::span(piece).first(count));
      dawdle(self, random);
    }
    shutdown(peer.fd(), SHUT_WR);
    running_.done(self);
  }

  void consume(TestFiber& self, Descriptor& from, std::uint64_t stream) {
    Random random(seed_, stream + 2);
    const Root box(self, make_box(self, stream));
    std::vector<std::byte> received;
    std::array<std::byte, kLargestPiece> piece{};
    for (std::size_t count = 1; count != 0; dawdle(self, random)) {
      // A deadline races with the edge.
      if (random.below(2) == 0) from.wait_readable(self, deadline_after(random.below(50'000)));
      count = from.read_some(self, piece);
      received.insert(received.end(), piece.data(), piece.data() + count);
    }
    EXPECT_TRUE(received == content(stream));
    EXPECT_EQ(box->value, stream);
    running_.done(self);
  }

  std::uint64_t seed_;
  std::deque<Loopback::Ends> connections_;
  WaitGroup running_;
};

TEST(Poller, SeededStressLosesNoByteAndNoWake) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    TestRuntime runtime;
    EchoStress stress(seed);
    runtime.run({.workers = 1 + seed % 4, .wake = seed < 4 ? Wake::kOne : Wake::kAll},
                [&](TestFiber& self) {
                  Loopback loopback(self);
                  for (int round = 0; round < 3; ++round) stress.run_round(self, loopback, round);
                });
  }
}

TEST(Scheduler, OneFiberWakesOneWorkerOrTheHerd) {
  constexpr int kOthers = 3;
  for (const Wake wake : {Wake::kOne, Wake::kAll}) {
    int woken = 0;
    // A worker fires its sleep probe just before it can be woken, so a try may miss one.
    for (int tries = 0; tries < 1000 && woken < (wake == Wake::kAll ? kOthers : 1); ++tries) {
      const ProbeTally probes;
      TestRuntime().run({.workers = 1 + kOthers, .wake = wake}, [&](TestFiber& self) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        const int before = probes[Probe::rt__sleep__check__wake];
        self.spawn([](TestFiber& /*fiber*/) {});
        woken = probes[Probe::rt__sleep__check__wake] - before;
      });
    }
    EXPECT_EQ(woken, wake == Wake::kAll ? kOthers : 1);
  }
}

}  // namespace
}  // namespace tare::fibers::testing
