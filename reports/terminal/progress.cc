#include "reports/terminal/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/clock.h"
#include "runtime/base/strings.h"

namespace tare::reports {
namespace {

constexpr std::uint64_t kLineIntervalNs = 15 * kNsPerSecond;
constexpr std::size_t kBarColumns = 20;

// A full or closed standard error must not end a run.
void to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// Cuts the line to the terminal's width, because a line that wraps cannot be redrawn in place.
std::string fit_terminal(std::string line) {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  std::size_t end = known ? size.ws_col - 1U : 79;
  if (line.size() <= end) return line;
  while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xc0) == 0x80) --end;
  return line.erase(end);
}

}  // namespace

void print_notice(std::string_view text) {
  to_stderr(fmt::format("tare: {}\n", without_controls(text)));
}

Progress::Progress() : on_terminal_(stderr_is_terminal()), started_ns_(monotonic_ns()) {}

void Progress::update(State state) {
  if (state.left_s && !state_.left_s) next_line_ns_ = 0;  // The first estimate is worth a line.
  state_ = std::move(state);
  std::replace(state_.doing.begin(), state_.doing.end(), '\n', ' ');
  updated_ns_ = monotonic_ns();
  refresh();
}

void Progress::update_by_pace(std::size_t done, std::size_t total, std::string doing) {
  const double spent_s = static_cast<double>(monotonic_ns() - started_ns_) / kNsPerSecond;
  if (spent_s < 1 || done == 0 || done > total) return;
  const double left_s = spent_s * static_cast<double>(total - done) / static_cast<double>(done);
  update({done, total, left_s, std::move(doing)});
}

void Progress::refresh() {
  if (state_.total == 0) return;
  const std::uint64_t now_ns = monotonic_ns();
  std::string text = fmt::format("{}/{}", state_.done, state_.total);
  if (state_.left_s) {
    const double since_s = static_cast<double>(now_ns - updated_ns_) / kNsPerSecond;
    text += fmt::format(", about {} left", format_time_left(*state_.left_s - since_s));
  }
  text += ": " + without_controls(state_.doing);
  if (on_terminal_) {
    const std::string filled(kBarColumns * state_.done / state_.total, '#');
    to_stderr("\r" + fit_terminal(fmt::format("[{:-<{}}] {}", filled, kBarColumns, text)) +
              "\033[K");
    bar_shown_ = true;
  } else if (now_ns >= next_line_ns_) {
    print_notice(text);
    next_line_ns_ = now_ns + kLineIntervalNs;
  }
}

void Progress::notice(std::string_view text) {
  erase_bar();
  print_notice(text);
}

void Progress::erase_bar() {
  if (bar_shown_) to_stderr("\r\033[K");
  bar_shown_ = false;
}

std::string format_time_left(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::ceil(std::max(seconds, 1.0)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace tare::reports
