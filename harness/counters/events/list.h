// The list that --counters takes. Not every comma in it ends an item:
//
//   cycles,{instructions,branches}:u,cpu/event=0xd1,umask=0x20/k,uprobe:/lib/libc.so.6:malloc
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare::counters {

inline constexpr std::size_t kLongestListBytes = 16384;

// The names and whole groups, trimmed. Joined with commas, they split the same way again. Throws
// UsageError.
Strings split_list(std::string_view list);

struct Group {
  Strings members;
  std::string modifiers;
};

// Takes an item that starts with '{'. Throws UsageError.
Group parse_group(std::string_view item);

}  // namespace tare::counters
