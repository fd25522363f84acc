#include "workloads/fibers/channel.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "workloads/fibers/testing.h"

namespace tare::fibers::testing {
namespace {

TEST(Channel, KeepsOrderAndLetsASenderRunAheadOnlyByItsCapacity) {
  for (const int capacity : {0, 1, 3}) {
    Channel<int> channel(capacity);
    int sent = 0;
    run(1, [&](TestFiber& self) {
      self.spawn([&](TestFiber& fiber) {
        for (; sent < 10; ++sent) channel.send(fiber, sent);
        channel.close(fiber);
      });
      self.yield();
      EXPECT_EQ(sent, capacity);
      for (int expected = 0; expected < 10; ++expected) EXPECT_EQ(channel.receive(self), expected);
      EXPECT_EQ(channel.receive(self), std::nullopt);
    });
  }
}

TEST(Channel, ALoopThatNeverParksHoldsUpNoCollection) {
  Channel<int> channel(1);
  std::atomic<bool> looping{false};
  std::atomic<bool> collected{false};
  run(2, [&](TestFiber& self) {
    self.spawn([&](TestFiber& fiber) {
      while (!looping) fiber.yield();
      fiber.collect();
      collected = true;
    });
    self.yield();
    for (looping = true; !collected;) {
      channel.send(self, 1);
      ASSERT_EQ(channel.receive(self), 1);
    }
  });
  EXPECT_TRUE(collected);
}

TEST(Channel, CloseWakesReceiversAndFailsSenders) {
  Channel<int> empty;
  Channel<int> full(1);
  int woken = 0;
  run(1, [&](TestFiber& self) {
    full.send(self, 7);
    for (int index = 0; index < 3; ++index) {
      self.spawn([&](TestFiber& fiber) {
        EXPECT_EQ(empty.receive(fiber), std::nullopt);
        ++woken;
      });
      self.spawn([&](TestFiber& fiber) {
        EXPECT_THROW(full.send(fiber, 8), ChannelClosed);
        ++woken;
      });
    }
    self.yield();
    empty.close(self);
    full.close(self);
    EXPECT_EQ(full.receive(self), 7);
    EXPECT_EQ(full.receive(self), std::nullopt);
    EXPECT_THROW(full.send(self, 9), ChannelClosed);
    EXPECT_THROW(full.close(self), ChannelClosed);
  });
  EXPECT_EQ(woken, 6);
}

TEST(ObjectChannel, FollowsObjectsThatMoveInTransitAndThenLetsThemGo) {
  TestRuntime runtime;
  std::optional<ObjectChannel<Box, TestFiber>> channel;
  runtime.run(1, [&](TestFiber& self) {
    channel.emplace(self, 2);
    self.collect();
    const std::uint64_t buffer_bytes = runtime.collector.usage().live_bytes;
    self.spawn([&](TestFiber& fiber) {
      for (std::uint64_t value = 0; value < 9; ++value)
        channel->send(fiber, make_box(fiber, value));
      channel->close(fiber);
    });
    Root<Box> box(self);
    for (std::uint64_t expected = 0; expected < 9; ++expected) {
      ASSERT_TRUE(channel->receive(self, box));
      self.collect();
      EXPECT_EQ(box->value, expected);
    }
    EXPECT_FALSE(channel->receive(self, box));
    box.set(nullptr);
    self.collect();
    EXPECT_EQ(runtime.collector.usage().live_bytes, buffer_bytes);
  });
}

TEST(Select, GivesUpAtOnceOrAtItsDeadlineAndLeavesNoWaiter) {
  Channel<int> channel;
  run(1, [&](TestFiber& self) {
    int value = 0;
    std::array cases{channel.receiving(value), Case(), channel.sending(value)};
    EXPECT_FALSE(select(self, cases, kNoWait));
    EXPECT_FALSE(select(self, cases, deadline_after(kNsPerMs)));
    EXPECT_FALSE(select(self, cases, kNoWait));
  });
}

TEST(Select, DoesExactlyOneCaseAndDropsItsTimer) {
  Channel<int> first;
  Channel<int> second;
  const auto body = [&](TestFiber& self) {
    self.spawn([&](TestFiber& fiber) {
      second.send(fiber, 2);
      first.send(fiber, 1);
    });
    int from_first = 0;
    int from_second = 0;
    std::array cases{first.receiving(from_first), second.receiving(from_second)};
    EXPECT_EQ(select(self, cases, deadline_after(3'600'000 * kNsPerMs))->index, 1U);
    EXPECT_EQ(from_first, 0);
    EXPECT_EQ(from_second, 2);
  };
  // The other send is never received, and there is no timer to hide the deadlock.
  EXPECT_THROW(run(1, body), Deadlock);
}

TEST(Select, ReportsClosedChannelsAndStarvesNoCase) {
  std::array<Channel<int>, 3> channels;
  std::array<int, 3> chosen{};
  run(1, [&](TestFiber& self) {
    int value = 0;
    std::vector<Case> cases;
    for (Channel<int>& channel : channels) {
      channel.close(self);
      cases.push_back(channel.receiving(value));
    }
    for (int turn = 0; turn < 300; ++turn) {
      const Selected selected = *select(self, cases);
      EXPECT_TRUE(selected.closed);
      ++chosen[selected.index];
    }
    std::array send{channels[0].sending(value)};
    EXPECT_THROW(select(self, send), ChannelClosed);
  });
  for (const int count : chosen) EXPECT_GT(count, 50);
}

}  // namespace
}  // namespace tare::fibers::testing
