#include "workloads/retention/turns.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/futex.h"
#include "runtime/base/random.h"

namespace tare::retention {

std::vector<Turn> plan_turns(std::uint32_t events, std::uint32_t threads, double skew_percent,
                             std::uint64_t seed) {
  constexpr std::uint64_t kRounds = 128;
  const double busiest_share = std::max(skew_percent / 100, 1.0 / threads);
  std::vector<std::uint64_t> totals(threads);
  std::uint64_t left = events;
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    totals[thread] = thread == 0 ? static_cast<std::uint64_t>(busiest_share * events)
                                 : left / (threads - thread);
    left -= totals[thread];
  }

  Random random(seed);
  std::vector<std::uint32_t> order(threads);
  std::iota(order.begin(), order.end(), 0);
  std::vector<Turn> turns;
  std::uint32_t next_event = 0;
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    for (std::uint32_t rest = threads; rest > 1; --rest) {
      std::swap(order[rest - 1], order[random.below(rest)]);
    }
    for (const std::uint32_t thread : order) {
      const auto count = static_cast<std::uint32_t>(totals[thread] * (round + 1) / kRounds -
                                                    totals[thread] * round / kRounds);
      if (count != 0) turns.push_back({thread, next_event, next_event + count});
      next_event += count;
    }
  }
  return turns;
}

TurnTaking::TurnTaking(const std::vector<Turn>& turns, std::size_t threads)
    : turns_(turns), handed_(threads) {
  hand_over(0);
}

void TurnTaking::take_turns(std::uint32_t index, MutatorThread& thread,
                            FunctionRef<void(const Turn&)> emit) {
  for (std::uint32_t seen = 0;;) {
    {
      const BlockingRegion waiting(thread);
      while (handed_[index].load(std::memory_order_acquire) == seen) {
        futex_wait(handed_[index], seen);
      }
    }
    seen = handed_[index].load(std::memory_order_acquire);
    if (seen > turns_.size()) return;
    emit(turns_[seen - 1]);
    hand_over(seen);
  }
}

void TurnTaking::hand_over(std::uint32_t turn) {
  const auto hand_to = [&](std::atomic<std::uint32_t>& handed) {
    handed.store(turn + 1, std::memory_order_release);
    futex_wake_one(handed);
  };
  if (turn < turns_.size()) {
    hand_to(handed_[turns_[turn].thread]);
  } else {
    std::for_each(handed_.begin(), handed_.end(), hand_to);
  }
}

}  // namespace tare::retention
