#include "harness/counters/events/list.h"

#include <fmt/core.h>

#include "runtime/base/errors.h"

namespace tare::counters {
namespace {

[[noreturn]] void refuse_list(std::string_view list, std::size_t at, std::string_view cause) {
  throw UsageError(fmt::format("the counters '{}' have {} at character {}", list, cause, at + 1),
                   "write them like: cycles,{instructions,branches},cpu/event=0xd1,umask=0x20/");
}

}  // namespace

Strings split_list(std::string_view list) {
  if (list.size() > kLongestListBytes) {
    throw UsageError(fmt::format("the list of counters is over {} bytes", kLongestListBytes));
  }
  constexpr std::size_t kNone = std::string_view::npos;
  Strings items;
  std::size_t item_start = 0;
  std::size_t name_start = 0;
  std::size_t open_brace = kNone;
  std::size_t open_slash = kNone;
  bool past_colon = false;  // From there to the name's end, a slash is a path's or a length's.
  for (std::size_t at = 0; at <= list.size(); ++at) {
    const bool at_end = at == list.size();
    if (at_end && open_slash != kNone) refuse_list(list, open_slash, "an unclosed '/'");
    if (at_end && open_brace != kNone) refuse_list(list, open_brace, "an unclosed '{'");
    const char letter = at_end ? ',' : list[at];
    if (letter == '\0') refuse_list(list.substr(0, at), at, "a NUL");
    if (letter == '/' && !past_colon) {
      open_slash = open_slash == kNone ? at : kNone;
    } else if (open_slash != kNone) {
      if (letter == '{' || letter == '}') refuse_list(list, open_slash, "an unclosed '/'");
    } else if (letter == ':') {
      past_colon = true;
    } else if (letter == '{') {
      if (!trim(list.substr(item_start, at - item_start)).empty()) {
        refuse_list(list, at, "a group inside a name or another group");
      }
      open_brace = at;
      name_start = at + 1;
    } else if (letter == ',' || letter == '}') {
      if (trim(list.substr(name_start, at - name_start)).empty()) {
        refuse_list(list, at, "a name missing");
      }
      past_colon = false;
      if (letter == '}') {
        if (open_brace == kNone) refuse_list(list, at, "a '}' with no '{'");
        open_brace = kNone;
        continue;
      }
      name_start = at + 1;
      if (open_brace != kNone) continue;
      items.emplace_back(trim(list.substr(item_start, at - item_start)));
      item_start = at + 1;
    }
  }
  return items;
}

Group parse_group(std::string_view item) {
  const std::size_t close = item.rfind('}');
  const std::string_view rest = item.substr(close + 1);
  if (!rest.empty() && (rest.size() < 2 || rest[0] != ':')) {
    refuse_list(item, close + 1, "something other than ':MODIFIERS' after a group");
  }
  return {split_list(item.substr(1, close - 1)), std::string(rest.substr(rest.empty() ? 0 : 1))};
}

}  // namespace tare::counters
