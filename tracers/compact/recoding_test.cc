#include "tracers/compact/recoding.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

#include "runtime/base/affinity.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "tracers/compact/record_series.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

// Events of sources of many shapes, from a few values each, as a slow path would write them.
template <Layout kLayout>
class RandomPages {
 public:
  RandomPages() : shapes_(kReturnCode) {
    for (std::size_t size = 0; size <= kMaxFields; ++size) {
      const std::vector<Type> types(size, Type::kU8);
      shapes_[kFirstSource + size] = shapes_[kWide + size] =
          PayloadShape(types, kLayout, kFormatVersion);
    }
    shapes_[kText] = PayloadShape(std::array{Type::kString}, kLayout, kFormatVersion);
  }

  const PayloadShape* shapes() const { return shapes_.data(); }

  Page next() {
    Page page{{.magic = kPageMagic, .base_ticks = random_.next(), .lane = 5, .sequence = 9}, {}};
    const std::uint32_t variety = 1 + random_.below(6);
    std::size_t used = 0;
    for (; used < page.body.size() - 400; page.commit += kOneEvent) {
      RecordSeries<kLayout> series(page.body.data() + used);
      if (random_.below(8) == 0) series.add_context(random_.next() >> (32 + random_.below(32)));
      const bool is_text = random_.below(16) == 0;
      std::vector<std::byte> payload(is_text ? 1 + random_.below(200) : random_.below(variety) * 3);
      for (std::size_t at = 0; at < payload.size(); at += 5)
        payload[at] = std::byte(random_.below(variety));
      if (is_text) payload[0] = std::byte(payload.size() - 1);
      const std::size_t first = random_.below(9) == 0 ? kWide : std::size_t{kFirstSource};
      series.add_event(is_text ? kText : first + payload.size(), payload, 0,
                       random_.next() >> (63 - random_.below(random_.below(8) == 0 ? 60 : 14)), 0);
      used += series.size();
    }
    page.commit += sizeof(PageHeader) + used;
    return page;
  }

 private:
  static constexpr std::size_t kText = 100;
  static constexpr std::size_t kWide = 2000;

  Random random_{11};
  std::vector<PayloadShape> shapes_;
};

template <Layout kLayout>
void expect_round_trips() {
  RandomPages<kLayout> pages;
  Random random(4);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Page page = pages.next();
    RecodedPage recoded;
    ASSERT_TRUE(recode(page, kLayout, pages.shapes(), recoded)) << trial;
    const auto* const start = reinterpret_cast<std::byte*>(&recoded);
    std::vector bytes(start, start + recoded.header.bytes);
    Page restored;
    ASSERT_TRUE(restore(bytes, kLayout, restored)) << trial;
    ASSERT_EQ(std::memcmp(page.at(0), restored.at(0), sizeof page), 0) << trial;
    // Whatever this restores, it must stay within its buffers.
    for (int hit = 0; hit < 3; ++hit) bytes[random.below(bytes.size())] = std::byte(random.next());
    refused += !restore(bytes, kLayout, restored);
  }
  EXPECT_GT(refused, 100);
}

TEST(Recoding, RestoresRandomPagesExactly) {
  expect_round_trips<Layout::kPacked>();
  expect_round_trips<Layout::kCalls>();
}

void emit_counted(auto&& target, std::uint32_t writer, std::uint32_t number) {
  TARE_TRACE(target, "{} {}", writer, number);
}

// Checks that each writer's numbers have no gap, and returns each one's last.
std::map<std::uint64_t, std::uint64_t> last_counted(const Reader& reader) {
  EXPECT_EQ(reader.totals().damage, Lines{});
  std::map<std::uint64_t, std::uint64_t> last;
  std::uint64_t gaps = 0;
  reader.read(Order::kByTime, [&](const Record& record) {
    if (record.pinned) return;
    const auto [entry, is_first] = last.try_emplace(record.values[0].bits, record.values[1].bits);
    gaps += !is_first && ++entry->second != record.values[1].bits;
  });
  EXPECT_EQ(gaps, 0U);
  return last;
}

TEST(Recoding, ABudgetHoldsSeveralTimesAsManyEvents) {
  for (const bool on_cpu : {false, true}) {
    Module module({.budget_bytes = 256 * kKiB, .recode = true});
    run_threads(1, [&](std::uint32_t) {
      ASSERT_TRUE(pin_to_nth_cpu(0));
      for (std::uint32_t number = 0; number < 300'000; ++number) {
        on_cpu ? emit_counted(module.on_cpu(), 0, number) : emit_counted(module, 0, number);
      }
    });
    const Reader reader(module);
    EXPECT_EQ(last_counted(reader).at(0), 299'999U);
    EXPECT_GT(reader.totals().readable_events, 3 * (256 * kKiB / 12));
    EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 300'000U);
    EXPECT_LE(reader.totals().occupied_bytes, 256 * kKiB);
  }
}

TEST(Recoding, PagesThatWouldNotShrinkStayAsTheyAre) {
  Module module({.budget_bytes = 256 * kKiB, .recode = true});
  for (std::uint32_t number = 0; number < 100'000; ++number) {
    if (number / 1000 % 2 == 0) {
      emit_counted(module, 0, number);
    } else {
      TARE_TRACE(module, "{} {} {} {} {}", 0, number, mix(number), mix(~number),
                 mix(number + 1ULL));
    }
  }
  const Reader reader(module);
  EXPECT_EQ(last_counted(reader).at(0), 99'999U);
  EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 100'000U);
}

// Most of the child's time goes on recoding, so most kills land there.
TEST(Recoding, NeitherAReaderNorAKillEverFindsAGap) {
  const ScratchFolder folder;
  void* shared = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto* const emitted = static_cast<std::atomic<std::uint32_t>*>(shared);
  Random random(8);
  for (int round = 0; round < 20; ++round) {
    emitted[0] = emitted[1] = 0;
    const pid_t child = start_child([&] {
      Module module({.budget_bytes = 128 * kKiB, .flight_file = folder / "flight", .recode = true});
      run_threads(2, [&](std::uint32_t writer) {
        for (std::uint32_t number = 0;;
             emitted[writer].store(++number, std::memory_order_relaxed)) {
          emit_counted(module, writer, number);
        }
      });
    });
    const std::uint32_t least = 1000 + random.below(50'000);
    while (emitted[0] < least || emitted[1] == 0) std::this_thread::yield();
    last_counted(Reader(folder / "flight"));
    kill(child, SIGKILL);
    EXPECT_EQ(wait_for_child(child), 128 + SIGKILL);
    const auto last = last_counted(Reader(folder / "flight"));
    EXPECT_FALSE(last.empty());
    for (const auto& [writer, number] : last) EXPECT_GE(number + 1, emitted[writer]);
  }
  munmap(shared, 8);
}

TEST(Recoding, ADamagedFlightFileIsSafeToRead) {
  const ScratchFolder folder;
  {
    Module module({.budget_bytes = 32 * kKiB,
                   .flight_file = folder / "flight",
                   .dictionary_bytes = kPageBytes,
                   .recode = true});
    TARE_SCOPE(module, "open");
    for (std::uint32_t number = 0; number < 20'000; ++number) emit_counted(module, 0, number);
    module.freeze();
  }
  const std::string whole = read_file(folder / "flight", kMiB);
  Random random(6);
  int noticed = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string bytes = whole;
    for (int hit = 0; hit < 4; ++hit) {
      const std::size_t block = 3 + random.below(bytes.size() / kPageBytes - 3);
      bytes[block * kPageBytes + random.below(hit % 2 == 0 ? 128 : kPageBytes)] =
          static_cast<char>(random.next());
    }
    std::ofstream(folder / "spoilt") << bytes;
    const Reader reader(folder / "spoilt");
    ASSERT_EQ(messages(reader).size(), reader.totals().readable_events) << trial;
    noticed += !reader.totals().damage.empty();
  }
  EXPECT_GT(noticed, 50);
}

TEST(Recoding, IsRefusedForLayoutsThatItCannotServe) {
  EXPECT_THROW(BasicModule<Policy{.layout = Layout::kTlv}>({.recode = true}), UsageError);
}

}  // namespace
}  // namespace tare::compact
