#include "tracers/functions/filter.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tracers/functions/names.h"
#include "tracers/functions/symbol_table.h"

namespace tare::functions {

Filter::Filter(Strings globs, std::uint64_t least_bytes)
    : globs_(std::move(globs)), least_bytes_(least_bytes) {
  if (!is_empty()) for_each_object([&](const LoadedObject& object) { verdicts_on(object); });
}

bool Filter::leaves_out(const LoadedObject& object, std::uintptr_t offset) {
  if (is_empty()) return false;
  const std::vector<Range>& ranges = verdicts_on(object).left_out;
  const auto after = std::ranges::upper_bound(ranges, offset, {}, &Range::start);
  return after != ranges.begin() && offset < after[-1].end;
}

bool Filter::matches(std::string_view symbol) const {
  if (globs_.empty()) return false;
  const std::string whole = demangled(symbol);
  const std::string bare(bare_name(whole));
  return std::ranges::any_of(globs_, [&](const std::string& glob) {
    return fnmatch(glob.c_str(), bare.c_str(), 0) == 0 ||
           fnmatch(glob.c_str(), whole.c_str(), 0) == 0;
  });
}

std::vector<Filter::Range> Filter::judge(const LoadedObject& object) const {
  std::vector<Range> ranges;
  const auto visit = [&](std::string_view symbol, std::uintptr_t start, std::size_t size) {
    if (size < least_bytes_ || matches(symbol)) ranges.push_back({start, start + size});
  };
  // Most libraries are stripped, and are not instrumented either.
  if (!for_each_function(object, visit) && object.is_program()) {
    std::fputs(
        "tare::functions: the program is stripped, so only what it exports can be left out\n",
        stderr);
  }
  std::ranges::sort(ranges, {}, &Range::start);
  return ranges;
}

// Two threads may both judge an object, and then agree.
const Filter::Verdicts& Filter::verdicts_on(const LoadedObject& object) {
  const std::uint32_t key = object.key();
  for (const Verdicts* known = verdicts_; known != nullptr; known = known->next) {
    if (known->object_key == key) return *known;
  }
  auto* const added = new Verdicts{key, judge(object), verdicts_};
  while (!verdicts_.compare_exchange_weak(added->next, added)) {
  }
  return *added;
}

}  // namespace tare::functions
