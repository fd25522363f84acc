#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <unistd.h>

#include <deque>
#include <limits>
#include <thread>

#include "runtime/base/affinity.h"
#include "runtime/base/errors.h"
#include "tracers/compact/reader/page_cursor.h"
#include "tracers/compact/reader/trace_index.h"
#include "tracers/compact/record_series.h"
#include "tracers/compact/system.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

constexpr std::array kIntAndString{Type::kI32, Type::kString};
static_assert(format_fits("{:x} {{{}}}", kIntAndString));
static_assert(!format_fits("{}", kIntAndString) && !format_fits("{} {} {}", kIntAndString));
static_assert(format_fits("{1:{0}}", kIntAndString) && !format_fits("{0:{1}}", kIntAndString));
static_assert(!format_fits("{0} {0}", kIntAndString) && !format_fits("{} {} {", kIntAndString));
static_assert(!format_fits("{a} {b}", kIntAndString) && !format_fits("%d %s", kIntAndString));

enum class Colour : std::int8_t { kUltraviolet = -3 };

void emit_every_type(auto&& target) {
  using Limits = std::numeric_limits<std::int64_t>;
  const char* null = nullptr;
  const char unterminated[2] = {'o', 'k'};
  const std::array<std::uint8_t, 3> bytes{0, 0xab, 0x10};
  TARE_TRACE(target, "{} {} {} {} {:x}", std::uint8_t{255}, std::int16_t{-2}, Limits::min(), ~0ULL,
             0xbeefU);
  TARE_TRACE(target, "{} {} {} {} {} {}", 0.1F, -1e300, true, 'c', Colour::kUltraviolet,
             reinterpret_cast<void*>(0x1234));
  TARE_TRACE(target, "{{{}}} {} {} {} {}", "literal", null, std::string_view("a\0b\n", 4),
             unterminated, bytes);
  TARE_TRACE(target, "{} {}", std::string(253, 'x'), std::string(254, 'y').c_str());
  TARE_TRACE(target, "{}", std::string(kMaxStringBytes, 'z'));
  TARE_TRACE(target, "{}", std::string(2 * kPageBytes, 'z').c_str());
  TARE_TRACE(target, "{} {} {} {}", 7, std::string(3000, 'a'), "ok", std::string(2000, 'b'));
}

template <Policy kPolicy>
void expect_every_type() {
  const Lines once{"255 -2 -9223372036854775808 18446744073709551615 beef",
                   "0.1 -1e+300 true c -3 0x1234",
                   "{literal} (null) a\\x00b\\n ok 00ab10",
                   std::string(253, 'x') + " " + std::string(254, 'y'),
                   std::string(kMaxStringBytes, 'z'),
                   std::string(kMaxStringBytes, 'z') + "[cut]",
                   "7 " + std::string(1995, 'a') + "[cut] ok " + std::string(1995, 'b') + "[cut]"};
  for (const bool on_cpu : {false, true}) {
    BasicModule<kPolicy> module({.name = "types"});
    Lines expected;
    run_threads(1, [&](std::uint32_t) {
      ASSERT_TRUE(pin_to_nth_cpu(0));
      // The first hit takes the slow path, and the second the fast.
      for (int hit = 0; hit < 2; ++hit) {
        on_cpu ? emit_every_type(module.on_cpu()) : emit_every_type(module);
        expected.insert(expected.end(), once.begin(), once.end());
      }
    });
    EXPECT_EQ(messages(Reader(module)), expected);
  }
}

TEST(Trace, EveryTypeReadsBackOnEveryPath) {
  expect_every_type<Policy{}>();
  expect_every_type<Policy{.layout = Layout::kCalls}>();
  expect_every_type<Policy{.non_temporal = true, .layout = Layout::kTlv}>();
}

TEST(Trace, VolatileArgumentsReadBackAsPlainOnesDo) {
  struct [[gnu::packed]] Registers {
    volatile unsigned mode : 3;
    volatile bool ready : 1;
    volatile Colour colour : 4;
    volatile double level;
  };
  const Registers registers{5, true, Colour{3}, 0.25};
  volatile float gain = 2.5F;
  const volatile bool on = false;
  volatile char letter = 'c';
  const char* volatile text = "text";
  volatile int* volatile address = reinterpret_cast<int*>(0x10);
  const char unterminated[2] = {'o', 'k'};
  const unsigned char bytes[2] = {1, 2};
  Module module({});
  TARE_TRACE(module, "{} {} {} {} {}", gain, on, letter, text, address);
  TARE_TRACE(module, "{:x} {} {} {} {} {}", registers.mode, registers.ready, registers.colour,
             registers.level, unterminated, std::string("string"));
  TARE_TRACE(module, "{} {} {} {} {}", gain, on, letter, text, bytes);
  EXPECT_EQ(messages(Reader(module)),
            (Lines{"2.5 false c text 0x10", "5 true 3 0.25 ok string", "2.5 false c text 0102"}));
}

TEST(Trace, StringsOfEveryLengthReadBack) {
  BasicModule<Policy{.non_temporal = true}> module({.budget_bytes = 16 * kMiB});
  Lines expected;
  for (std::string text; text.size() <= kMaxStringBytes; text += "abcdefg"[text.size() % 7]) {
    TARE_TRACE(module, "{}", text);
    expected.push_back(text);
  }
  EXPECT_EQ(messages(Reader(module)), expected);
}

TEST(Trace, AnEventHasItsPlaceTaskAndTime) {
  Module module({.name = "here"});
  const std::uint64_t before_ns = utc_ns();
  TaskId thread_id = 0;
  run_threads(1, [&](std::uint32_t) {
    thread_id = gettid();
    TARE_TRACE(module, "thread");
    set_task(0xfffffff0);
    TARE_TRACE(module, "wide");
  });
  const std::uint64_t after_ns = utc_ns();
  const Reader reader(module);
  std::vector<TaskId> tasks;
  reader.read(Order::kByTime, [&](const Record& record) {
    tasks.push_back(record.context_id);
    EXPECT_GT(record.utc_ns + kNsPerSecond / 10, before_ns);
    EXPECT_LT(record.utc_ns - kNsPerSecond / 10, after_ns);
  });
  EXPECT_EQ(tasks, (std::vector<TaskId>{thread_id, 0xfffffff0}));
  EXPECT_EQ(reader.sources()[0].file, __FILE__);
  EXPECT_EQ(reader.sources()[0].line + 2, reader.sources()[1].line);
  EXPECT_EQ(reader.info().module, "here");
}

TEST(Trace, ModulesHaveTheirOwnSwitchesAndSkipArgumentsWhenOff) {
  Module on({});
  Module off({.enabled = false});
  int evaluated = 0;
  const auto emit = [&](Module& module) { TARE_TRACE(module, "{}", ++evaluated); };
  emit(on);
  emit(off);
  off.set_enabled(true);
  on.freeze();
  on.set_enabled(true);
  emit(on);
  emit(off);
  on.thaw();
  emit(on);
  EXPECT_EQ(messages(Reader(on)), (Lines{"1", "3"}));
  EXPECT_EQ(messages(Reader(off)), Lines{"2"});
}

template <Layout kLayout>
void expect_exact_deltas() {
  Module module({});
  TARE_TRACE(module, "tick");
  const ScratchFolder folder;
  ASSERT_TRUE(module.dump((folder / "dump").c_str()));
  TraceFile file = TraceFile::open(folder / "dump");
  index_trace(file);  // Decompresses it.
  std::vector<std::byte> dictionary(read_header(file, 0)->dictionary_bytes);
  file.read(kPageBytes, dictionary.data(), dictionary.size());
  Schema schema(kLayout);
  ASSERT_TRUE(schema.add_entries(dictionary));

  for (unsigned bit = 0; bit < 63; ++bit) {
    for (const std::uint64_t delta : {(1ULL << bit) - 1, 1ULL << bit, (1ULL << bit) + 1}) {
      Page page{{.base_ticks = 12345}, {}};
      RecordSeries<kLayout> series(page.body.data());
      series.add_event(kFirstSource, {}, 45, 45 + delta, page.base_ticks - 45);
      page.commit = sizeof(PageHeader) + series.size();
      PageCursor cursor(page, schema);
      ASSERT_TRUE(cursor.next() && cursor.at_end());
      EXPECT_EQ(cursor.event().ticks, page.base_ticks + delta);
    }
  }
}

TEST(Trace, SilencesOfAnyLengthDecodeExactly) {
  expect_exact_deltas<Layout::kPacked>();
  expect_exact_deltas<Layout::kTlv>();
  expect_exact_deltas<Layout::kCalls>();
}

TEST(Trace, TimesFollowTheClockAcrossSilences) {
  Module module({});
  for (int round = 0; round < 6; ++round) {
    TARE_TRACE(module, "{}", utc_ns());
    TARE_TRACE(module.on_cpu(), "{}", utc_ns());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  // Each event's time is between its own argument and the next event's, but for calibration.
  constexpr std::uint64_t kSlackNs = 1'000'000;
  std::uint64_t previous_ns = 0;
  Reader(module).read(Order::kByTime, [&](const Record& record) {
    EXPECT_GE(record.utc_ns + kSlackNs, record.values[0].bits);
    EXPECT_LE(previous_ns, record.values[0].bits + kSlackNs);
    previous_ns = record.utc_ns;
  });
  EXPECT_NE(previous_ns, 0U);
}

TEST(Trace, SourcesPastTheHeadersBitsAreWideAndPastTheDictionaryAreLost) {
  Module module({.dictionary_bytes = 64 * kKiB});
  std::deque<Site> sites(2000);
  for (int hit = 0; hit < 2; ++hit) {
    for (std::uint32_t line = 0; line < sites.size(); ++line) {
      sites[line].line = line;
      sites[line].format = "{}";
      module.emit(sites[line], line);
      module.on_cpu().emit(sites[line], line);
    }
  }
  const Reader reader(module);
  reader.read(Order::kByTime,
              [](const Record& record) { EXPECT_EQ(record.values[0].bits, record.source->line); });
  EXPECT_GT(reader.sources().size(), 1100U);
  EXPECT_EQ(reader.totals().readable_events, 4 * reader.sources().size());
  EXPECT_EQ(reader.totals().lost_events, 4 * (sites.size() - reader.sources().size()));
  EXPECT_GT(reader.totals().lost_events, 0U);
  EXPECT_EQ(module.client("alice").id(), 1);
}

TEST(Trace, ThreadLocalDestructorsCanTrace) {
  static Module* module = nullptr;
  Module owned({});
  module = &owned;
  struct Farewell {
    ~Farewell() { TARE_TRACE(*module, "thread_local"); }
  };
  pthread_key_t key = 0;
  ASSERT_EQ(pthread_key_create(&key, [](void*) { TARE_TRACE(*module, "key"); }), 0);
  run_threads(1, [&](std::uint32_t) {
    thread_local Farewell farewell;
    pthread_setspecific(key, &farewell);
    TARE_TRACE(*module, "body");
  });
  pthread_key_delete(key);
  EXPECT_EQ(messages(Reader(owned)), (Lines{"body", "thread_local", "key"}));
}

TEST(Trace, EventsOutliveTheirLibrary) {
  Module module({});
  for (int load = 0; load < 2; ++load) {
    void* library = dlopen(TARE_TEST_PLUGIN, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    const auto trace =
        reinterpret_cast<void (*)(Module&, int)>(dlsym(library, "trace_from_plugin"));
    trace(module, 2 * load);
    trace(module, 2 * load + 1);
    EXPECT_EQ(wait_for_child(start_child([] {})), 0);  // The fork handlers are registered once.
    ASSERT_EQ(dlclose(library), 0);
    ASSERT_EQ(dlopen(TARE_TEST_PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // The kernel looks at rseq now.
  }
  const Reader reader(module);
  const Lines lines = messages(reader);
  ASSERT_EQ(lines.size(), 8U);
  EXPECT_EQ(lines.front(), "plug-in task 0");
  EXPECT_EQ(lines.back(), "plug-in cpu 3");
  EXPECT_EQ(reader.sources().size(), 2U);
}

TEST(Trace, ASiteThatIsLoadedAgainUsesUpNoSerial) {
  Module module({});
  std::array<Site, 3> sites{Site{.format = "{}"}, Site{.format = "{}"}, Site{.format = "{}"}};
  module.emit(sites[0], 1);
  module.emit(sites[1], 2);
  module.emit(sites[2], 'c');
  EXPECT_EQ(sites[0].serial, sites[1].serial);
  EXPECT_NE(sites[0].serial, sites[2].serial);
  EXPECT_EQ(messages(Reader(module)), (Lines{"1", "2", "c"}));
}

TEST(Trace, CpuContextUsesRseqUnlessGlibcIsToldNotTo) {
  const char* tunables = std::getenv("GLIBC_TUNABLES");
  const bool refused = tunables != nullptr && std::strstr(tunables, "rseq=0") != nullptr;
  if (!refused && !(rseq_registered() && register_barriers())) {
    GTEST_SKIP() << "this build or kernel has no rseq, so only the fallback is tested";
  }
  EXPECT_EQ(Module({}).uses_rseq(), !refused);
}

TEST(Trace, BadOptionsAreRefused) {
  EXPECT_THROW(Module({.budget_bytes = 4096}), UsageError);
  EXPECT_THROW(Module({.budget_bytes = ~0ULL}), UsageError);
  EXPECT_THROW(Module({.kept_files = 1}), UsageError);
  EXPECT_THROW(Module({.kept_files = 65}), UsageError);
  EXPECT_THROW(Module({.name = std::string(64, 'n')}), UsageError);
}

}  // namespace
}  // namespace tare::compact
