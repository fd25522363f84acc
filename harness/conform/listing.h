// What a conformance program says that it holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/strings.h"

namespace tare::conform {

struct ListedCheck {
  std::string name;
  Strings promises;
  double time_limit_s = 0;
  std::string requirement;
};

struct ListedPlugin {
  std::string kind;
  std::string name;
  Strings promises;
  std::vector<ListedCheck> checks;
  std::string bug;  // Only a mutant has these two.
  Strings caught_by;
};

struct Listing {
  std::vector<ListedPlugin> plugins;
  std::string fault;  // Why there are none.

  // Null if it isn't there.
  const ListedPlugin* find(std::string_view kind, std::string_view name) const;
};

Listing parse_listing(std::string_view text);
// Throws Interrupted.
Listing ask_for_listing(const std::string& program);

}  // namespace tare::conform
