// Fibers trade numbered tokens through seeded random selects, timeouts, sleeps and spawns while the
// collector runs. Each token must arrive exactly once, and intact.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <deque>
#include <vector>

#include "collectors/concurrent/concurrent_collector.h"
#include "runtime/base/random.h"
#include "tare/workload.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/testing.h"
#include "workloads/fibers/wait_group.h"

namespace tare::fibers::testing {
namespace {

struct Token {
  Ptr<Box> box;
  std::uint64_t number;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Token, box)}); }
};

template <Collector C>
class Market {
 public:
  using Self = Fiber<NullTracer, C>;
  static constexpr std::uint32_t kTraders = 6;  // Of each side.
  static constexpr std::uint32_t kTokensEach = 150;
  static constexpr std::uint32_t kTokens = kTraders * kTokensEach;

  // The receiver of token `fatal`, if there is one, throws.
  Market(C& collector, std::uint64_t seed, std::uint64_t fatal = kTokens)
      : collector_(collector), seed_(seed), fatal_(fatal) {}

  void operator()(Self& self) {
    for (const std::uint32_t capacity : {0, 0, 1, 5}) channels_.emplace_back(self, capacity);
    for (std::uint32_t index = 0; index < kTraders; ++index) {
      self.spawn([this, index](Self& fiber) { sell(fiber, index); });
      self.spawn([this, index](Self& fiber) { buy(fiber, index); });
    }
    sellers_.wait(self);
    for (auto& channel : channels_) channel.close(self);
  }

  void expect_each_token_arrived_once() const {
    for (std::uint32_t number = 0; number < kTokens; ++number) {
      ASSERT_EQ(arrivals_[number], 1) << "token " << number << ", seed " << seed_;
    }
  }

 private:
  static std::uint64_t some_deadline(Random& random) {
    const std::uint32_t choice = random.below(8);
    return choice == 0 ? kNoWait : choice < 4 ? deadline_after(random.below(30'000)) : kForever;
  }

  void dawdle(Self& self, Random& random) {
    const std::uint32_t choice = random.below(200);
    if (choice < 20) self.yield();
    if (choice == 20) self.sleep_for(random.below(100'000));
    if (choice == 21) self.collect();
    // collect() would wait for the cycle's end. Stepping keeps a cycle open while the fibers trade.
    if constexpr (requires { collector_.step(self.mutator()); }) {
      if (choice >= 190) collector_.step(self.mutator());
    }
  }

  void sell(Self& self, std::uint32_t index) {
    Random random(seed_, index);
    const auto some_channel = [&]() -> auto& { return channels_[random.below(4)]; };
    for (std::uint32_t number = index; number < kTokens; number += kTraders) {
      Root<Token> token(self, make<Token>(self));
      Box* box = make_box(self, mix(number));
      self.store(token.get(), token->box, box);
      token->number = number;
      if (random.below(3) == 0) {
        Token* only_reference = token.get();
        token.set(nullptr);
        some_channel().send(self, only_reference);
        continue;
      }
      std::array cases{some_channel().sending(token), some_channel().sending(token)};
      while (!select(self, cases, some_deadline(random))) self.yield();
      token.set(nullptr);
      dawdle(self, random);
    }
    sellers_.done(self);
  }

  void buy(Self& self, std::uint32_t index) {
    Random random(seed_, kTraders + index);
    Root<Token> token(self);
    std::vector<Case> cases;
    cases.reserve(channels_.size());
    for (auto& channel : channels_) cases.push_back(channel.receiving(token));
    for (std::size_t open = cases.size(); open > 0;) {
      const auto selected = select(self, cases, some_deadline(random));
      if (!selected) {
        self.yield();
      } else if (selected->closed) {
        cases[selected->index] = Case();
        --open;
      } else if (random.below(16) == 0) {
        self.spawn(token.get(), [this](Self& fiber, Root<Token>& own) { check(fiber, *own); });
      } else {
        dawdle(self, random);
        check(self, *token);
      }
    }
  }

  void check(Self& self, const Token& token) {
    if (token.number == fatal_) throw CheckFailure("as planned");
    ASSERT_LT(token.number, kTokens);
    EXPECT_EQ(self.load(token.box)->value, mix(token.number));
    ++arrivals_[token.number];
  }

  C& collector_;
  std::uint64_t seed_;
  std::uint64_t fatal_;
  std::deque<ObjectChannel<Token, Self>> channels_;
  WaitGroup sellers_{kTraders};
  std::array<std::atomic<int>, kTokens> arrivals_{};
};

template <Collector C>
void trade(const CollectorConfig& config) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const std::size_t workers = 1 + seed % 4;
    TestRuntime<C> runtime(config);
    Market<C> market(runtime.collector, seed);
    runtime.run(workers, market);
    market.expect_each_token_arrived_once();

    Market<C> doomed(runtime.collector, seed, Random(seed).below(Market<C>::kTokens));
    EXPECT_THROW(runtime.run(workers, doomed), CheckFailure);
  }
}

TEST(FiberStress, UnderAMovingCollector) { trade<MovingCollector>({}); }

TEST(FiberStress, UnderAConcurrentCollectorThatVerifiesItsMarking) {
  Settings settings(ConcurrentCollector::parameters());
  settings.set("verify", "on");
  trade<ConcurrentCollector>({.cpus = 2, .settings = settings});
}

}  // namespace
}  // namespace tare::fibers::testing
