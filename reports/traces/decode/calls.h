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
  std::string_view name;  // Valid until CallSink::add() returns.
  std::int64_t time_ns;   // Never negative, but it may be earlier than the row before.
};

struct CallThread {
  std::uint64_t number;
  std::optional<std::uint32_t> task;  // Only a compact trace has it.
};

// Receives the rows of one thread after another, in order of the threads' numbers.
class CallSink {
 public:
  virtual ~CallSink() = default;

  virtual void begin_thread(const CallThread& thread) = 0;
  virtual void add(const CallRow& row) = 0;
  virtual void end_thread() = 0;
};

// The name of a hidden folder that a kw folder holds for as long as `tare decode` is writing it.
inline constexpr std::string_view kUnfinishedFolder = ".tare-unfinished";

}  // namespace tare::decode
