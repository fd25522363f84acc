// Calls as kw's tracing records them: for each thread, rows of an action, a name and a time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tare::decode {

enum class Action : std::uint8_t { kEntry, kReturn, kExit };
inline constexpr std::array<std::string_view, 3> kActionNames{"entry", "return", "exit"};

constexpr std::string_view name_of(Action action) {
  return kActionNames[static_cast<std::size_t>(action)];
}

struct CallRow {
  Action action;
  std::string_view name;  // Lasts until the sink returns.
  std::int64_t time_ns;   // Never negative, but it may be earlier than the row before.
};

struct CallThread {
  std::uint64_t number;
  std::optional<std::uint32_t> task;  // In a compact trace.
};

// Takes one thread after another, by rising number.
class CallSink {
 public:
  virtual ~CallSink() = default;

  virtual void begin_thread(const CallThread& thread) = 0;
  virtual void add(const CallRow& row) = 0;
  virtual void end_thread() = 0;
};

// In a kw folder for as long as `tare decode` is writing it.
inline constexpr std::string_view kUnfinishedFolder = ".tare-unfinished";

}  // namespace tare::decode
