#include "reports/traces/profile/kw_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "reports/traces/decode/field_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/integers.h"
#include "runtime/base/strings.h"

namespace tare::profile {
namespace {

struct RowLocation {
  const std::string& path;
  std::uint64_t line = 0;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw UsageError(fmt::format("{}:{}: {}", path, line, cause),
                     "a row is like entry,main,1697650714354383739, with no header or quotes");
  }
};

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShownBytes = 60;
  return fmt::format("'{}'{}", decode::escaped(text.substr(0, kShownBytes)),
                     text.size() > kShownBytes ? "..." : "");
}

decode::CallRow parse_row(std::string_view line, const RowLocation& location) {
  if (line.find('\0') != std::string_view::npos) {
    location.refuse("has a NUL byte, so the file is damaged, binary or in UTF-16");
  }
  const std::size_t first = line.find(',');
  const std::size_t second = line.find(',', first + 1);
  if (second == std::string_view::npos || line.find(',', second + 1) != std::string_view::npos) {
    if (line.find('\r') != std::string_view::npos)
      location.refuse("lines must end in LF or CRLF, not CR");
    location.refuse(fmt::format("{} has {} field(s), not ACTION,FUNCTION,NANOSECONDS",
                                excerpt(line), 1 + std::count(line.begin(), line.end(), ',')));
  }
  const std::string_view word = line.substr(0, first);
  const auto* action = std::ranges::find(decode::kActionNames, word);
  if (action == decode::kActionNames.end()) {
    location.refuse(fmt::format("the action {} is not entry, return or exit", excerpt(word)));
  }
  decode::CallRow row{static_cast<decode::Action>(action - decode::kActionNames.begin()),
                      line.substr(first + 1, second - first - 1), 0};
  if (row.name.empty()) location.refuse("the function has no name");
  const std::string_view digits = line.substr(second + 1);
  const auto time_ns = parse_integer<std::int64_t>(digits);
  if (!time_ns || digits.front() == '-') {
    location.refuse(fmt::format("the time {} is not a whole number of nanoseconds below 2^63",
                                excerpt(digits)));
  }
  row.time_ns = *time_ns;
  return row;
}

}  // namespace

void read_kw_rows(const std::string& path, FunctionRef<void(const decode::CallRow&)> visit) {
  const auto fail = [&] { return UsageError(path + ": cannot read: " + std::strerror(errno)); };
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw fail();

  RowLocation location{path};
  const auto take = [&](std::string_view line) {
    ++location.line;
    if (line.size() > kLongestRowBytes) location.refuse("the row is longer than 64 KiB");
    line = trim(location.line == 1 ? without_bom(line) : line);
    if (!line.empty()) visit(parse_row(line, location));
  };
  constexpr std::size_t kBufferBytes = 2 * kLongestRowBytes;
  const auto buffer = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  for (std::size_t kept = 0;;) {
    const std::size_t got = std::fread(&buffer[kept], 1, kBufferBytes - kept, file.get());
    if (std::ferror(file.get()) != 0) throw fail();
    std::string_view rest(buffer.get(), kept + got);
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
      take(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    // The last line needs no newline, and one that is too long is refused before it ends.
    if (got == 0 || rest.size() > kLongestRowBytes) return take(rest);
    kept = rest.size();
    std::memmove(buffer.get(), rest.data(), kept);
  }
}

}  // namespace tare::profile
