#include <gmock/gmock.h>
#include <spdlog/async.h>
#include <spdlog/sinks/ostream_sink.h>
#include <unistd.h>

#include <latch>
#include <sstream>
#include <thread>

#include "tracers/compact/bindings/spdlog_sink.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

TEST(SpdlogSink, KeepsWhatTheLoggersLevelHidesFromItsOtherSinks) {
  std::ostringstream console;
  const auto shared = std::make_shared<spdlog::sinks::ostream_sink_st>(console);
  spdlog::logger logger("net", shared);
  Module module({.level = Level::kDebug});
  record_spdlog(module, logger);
  logger.set_pattern("%l %v");
  logger.trace("hidden");
  logger.debug("{{{}}}\n", 1);
  const int line = __LINE__ + 1;
  for (int hit = 0; hit < 2; ++hit) SPDLOG_LOGGER_ERROR(&logger, "hit {}", hit);
  logger.clone("")->warn("unnamed");
  logger.flush();

  EXPECT_EQ(console.str(), "error hit 0\nerror hit 1\nwarning unnamed\n");
  EXPECT_EQ(shared->level(), spdlog::level::trace);
  const Reader reader(module);
  EXPECT_EQ(messages(reader), (Lines{"[net] {1}\\n", "[net] hit 0", "[net] hit 1", "unnamed"}));
  ASSERT_EQ(reader.sources().size(), 3U);
  EXPECT_EQ(reader.sources()[0].level, Level::kDebug);
  EXPECT_EQ(reader.sources()[1].level, Level::kError);
  EXPECT_EQ(reader.sources()[1].file, __FILE__);
  EXPECT_EQ(reader.sources()[1].line, line);
}

TEST(SpdlogSink, AMessageBelongsToTheThreadThatLoggedIt) {
  constexpr std::uint32_t kThreads = 3;
  constexpr int kMessages = 500;
  for (const bool is_async : {false, true}) {
    Module module({});
    const auto sink = std::make_shared<SpdlogSink>(module);
    auto pool = std::make_shared<spdlog::details::thread_pool>(64, 2);
    const std::shared_ptr<spdlog::logger> logger =
        is_async ? std::make_shared<spdlog::async_logger>("", sink, pool)
                 : std::make_shared<spdlog::logger>("", sink);
    run_threads(kThreads, [&](std::uint32_t) {
      for (int count = 0; count < kMessages; ++count) logger->info("{}", gettid());
    });
    pool.reset();  // Waits for the queue to empty.
    const Reader reader(module);
    reader.read(Order::kByTime, [&](const Record& record) {
      ASSERT_EQ(record.values.size(), is_async ? 3U : 2U);
      ASSERT_EQ(record.values[1].bytes, std::to_string(record.context_id));
    });
    EXPECT_EQ(reader.totals().readable_events, kThreads * kMessages);
  }
}

TEST(SpdlogSink, ThreadsMayLogWhileTheProcessExits) {
  const ScratchFolder folder;
  expect_child_ends(0, [&] {
    record_spdlog({.flight_file = folder / "trace"});
    static std::latch logging(1);
    std::thread([logger = spdlog::default_logger()] {
      logger->debug("busy");
      logging.count_down();
      for (;;) logger->debug("busy");
    }).detach();
    logging.wait();
    std::exit(0);
  });
  const Reader reader(folder / "trace");
  EXPECT_EQ(reader.info().origin, Origin::kClosed);
  EXPECT_THAT(messages(reader),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("busy")));
}

}  // namespace
}  // namespace tare::compact
