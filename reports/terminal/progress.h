// Progress and notices on standard error: a bar on a terminal, otherwise a line now and then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tare::reports {

// "tare: TEXT" on standard error, with control characters made harmless.
void print_notice(std::string_view text);

class Progress {
 public:
  struct State {
    std::size_t done = 0;
    std::size_t total = 0;
    std::optional<double> left_s;  // Empty until it can be estimated.
    std::string doing;
  };

  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase_bar(); }

  void update(State state);
  // Estimates the time left from the average pace since construction. Shows nothing in the first
  // second.
  void update_by_pace(std::size_t done, std::size_t total, std::string doing);
  // Counts the time left down from the last update.
  void refresh();
  void notice(std::string_view text);

 private:
  void erase_bar();

  bool on_terminal_;
  std::uint64_t started_ns_;
  bool bar_shown_ = false;
  State state_;
  std::uint64_t updated_ns_ = 0;
  std::uint64_t next_line_ns_ = 0;
};

// "40 s", "3 min 20 s", "1 h 5 min".
std::string format_time_left(double seconds);

}  // namespace tare::reports
