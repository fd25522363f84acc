// Calls as kw's tracing records them: for each thread, rows of an action, a name and a time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tare::compact {
struct TraceInfo;
}

namespace tare::decode {

enum class Action : std::uint8_t { kEntry, kReturn, kExit };
inline constexpr std::array<std::string_view, 3> kActionNames{"entry", "return", "exit"};

constexpr std::string_view name_of(Action action) {
  return kActionNames[static_cast<std::size_t>(action)];
}

// For formats in which a comma ends a name.
inline void append_without_commas(std::string& out, std::string_view name) {
  for (std::size_t at = 0; (at = name.find(',')) != std::string_view::npos;
       name.remove_prefix(at + 1)) {
    out.append(name.substr(0, at)).append("\\x2c");
  }
  out += name;
}

struct CallRow {
  Action action;
  std::string_view name;  // Valid until CallSink::add() returns.
  std::int64_t time_ns;   // Never negative, but it may be earlier than the row before.
  // Only compact traces have the rest.
  std::optional<std::uint32_t> name_id;  // A small number, which saves looking the name up.
  bool ends_trace = false;               // It is an exit at which the calls were still running.
};

struct CallThread {
  std::uint64_t number;
  // Only compact traces have the rest.
  std::optional<std::uint32_t> task;
  std::string_view name;                      // That of the system's thread, in raw bytes.
  const compact::TraceInfo* trace = nullptr;  // Set if there are several traces.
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
