// A sink that keeps spdlog's messages in a flight recorder. docs/events.md is the manual.
//
//   tare::compact::record_spdlog({.flight_file = "server.trace"});
//
// This includes nothing of fmt's, so spdlog may use its own copy of that.
#pragma once

#include <spdlog/details/os.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/sink.h>
#include <spdlog/spdlog.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/random.h"
#include "tracers/compact/hash_index.h"
#include "tracers/compact/module.h"

namespace tare::compact {

static_assert(SPDLOG_LEVEL_TRACE == static_cast<int>(Level::kTrace) &&
              SPDLOG_LEVEL_OFF == static_cast<int>(Level::kNone));

// Each place and level of a message is a source, so an event stores only the logger's name and the
// text. Like TARE_TRACE, the sink takes a lock only at a source's first event and for a new page.
class SpdlogSink final : public spdlog::sinks::sink {
 public:
  // The module must outlive every thread that logs to the sink.
  explicit SpdlogSink(Module& module) noexcept : module_(module) {}

  void log(const spdlog::details::log_msg& message) override {
    if (!module_.enabled(static_cast<Level>(message.level))) return;
    if (message.thread_id == 0 || message.thread_id == spdlog::details::os::thread_id()) {
      return record(message);
    }
    // Another thread logged it, as with an asynchronous logger. An event's time is when it was
    // recorded, so the message's own goes in a field that its text leaves out.
    const TaskId own_task = own_thread_state().task;
    set_task(static_cast<TaskId>(message.thread_id));
    record(message, std::chrono::nanoseconds(message.time.time_since_epoch()).count());
    set_task(own_task);
  }

  // An event is in the trace as soon as it is logged, and its reader chooses the layout.
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

 private:
  // Sites are made afresh for each message, as its strings may not last. Only their serials are
  // kept, by a hash of the site. A serial holds for every module in the process.
  [[gnu::visibility("hidden")]] static inline constinit HashIndex<1 << 16> serials{};
  [[gnu::visibility("hidden")]] static constexpr std::array<std::string_view, 3> kFieldNames{
      "logger", "message", "logged_utc_ns"};

  void record(const spdlog::details::log_msg& message, auto... time) noexcept {
    const std::string_view logger(message.logger_name.data(), message.logger_name.size());
    const std::string_view text(message.payload.data(), message.payload.size());
    const bool has_place = message.source.filename != nullptr && !message.source.empty();
    Site site{.file = has_place ? message.source.filename : "spdlog",
              .line = has_place ? static_cast<std::uint32_t>(message.source.line) : 0,
              .format = logger.empty() ? "{1}" : "[{0}] {1}",
              .name = {},
              .field_names = kFieldNames,
              .types = {},
              .level = static_cast<Level>(message.level),
              .arguments = {}};
    const std::uint64_t traits = std::uint64_t{site.line} << 32 | std::uint64_t(site.level) << 2 |
                                 sizeof...(time) << 1 | std::uint64_t{logger.empty()};
    const std::uint64_t hash = mix(checksum(site.file.data(), site.file.size()) + mix(traits));
    const std::uint32_t known = serials.find(hash, [](std::uint32_t) { return true; });
    if (known != 0) site.serial = serials.value_of(known);
    module_.emit(site, logger, text, time...);
    if (known == 0 && site.serial != 0) serials.add(hash, site.serial);
  }

  Module& module_;
};

// Records the logger's messages from the module's threshold up, while its other sinks go on getting
// only what its level allows now. Call it before other threads use the logger.
inline void record_spdlog(Module& module, spdlog::logger& logger) {
  // A logger's level hides messages from all its sinks, so the old level moves to a gate in front
  // of the old sinks. Their own levels must stay, as other loggers may share them.
  const auto threshold = static_cast<spdlog::level::level_enum>(module.level());
  if (threshold < logger.level()) {
    const auto gate = std::make_shared<spdlog::sinks::dist_sink_st>(logger.sinks());
    gate->set_level(logger.level());
    logger.sinks() = {gate};
    logger.set_level(threshold);
  }
  logger.sinks().push_back(std::make_shared<SpdlogSink>(module));
}

// Likewise, with a new module. That is never destroyed, so threads may log while the process exits.
// Throws UsageError.
inline Module& record_spdlog(const Options& options,
                             spdlog::logger& logger = *spdlog::default_logger_raw()) {
  // The list keeps the modules in sight of leak checkers.
  struct Kept {
    Module module;
    Kept* next;
  };
  static constinit std::atomic<Kept*> newest = nullptr;
  Kept* const kept = new Kept{Module(options), nullptr};
  kept->next = newest.exchange(kept);
  record_spdlog(kept->module, logger);
  return kept->module;
}

}  // namespace tare::compact
