// A team's policy, as its TOML file gives it. docs/gate.md describes the file.
//
// A pattern matches a whole name, and its `*` stands for any text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/gate/verdict/rule.h"
#include "reports/model/amounts.h"
#include "reports/model/results.h"

namespace tare::gate {

// What a [[rule]], or a line of [tolerance], changes. Of those that match, the last wins.
struct Override {
  std::string benchmark = "*";
  std::string metric = "*";
  std::optional<double> tolerance;
  std::optional<Amount> floor;
  std::optional<Better> better;
  std::optional<bool> gated;
  std::string origin;  // "FILE:LINE".
};

// A [[budget]], or with a peer a [[ratio]].
struct Budget {
  std::string benchmark = "*";
  std::string metric;
  std::string peer;  // A benchmark's name, or a tracer, collector or probe sink.
  Better better = Better::kLower;
  Amount threshold;
  std::string origin;
};

struct Policy {
  std::optional<double> tolerance;  // For all but tails and slopes; --tolerance replaces it.
  std::optional<double> drift;      // Between unpaired runs, as a fraction.
  OnInconclusive on_inconclusive = OnInconclusive::kWarn;
  std::vector<Override> overrides;
  std::vector<Budget> budgets;
  std::vector<results::Named<std::string>> renamed;  // The old name or pattern, and the new.
  Strings removed;
  Strings ignored;
};

bool matches(std::string_view pattern, std::string_view name);
// `replacement`, with each `*` replaced by the text that the pattern's `*` matched in `name`. Empty
// if the name doesn't match.
std::optional<std::string> renamed(std::string_view pattern, std::string_view replacement,
                                   std::string_view name);

// All three throw UsageError.
Policy parse_policy(std::string_view text, const std::string& path);
// The policy that --policy and --tolerance ask for; with neither, the defaults.
Policy load_policy(const std::optional<std::string>& path,
                   const std::optional<std::string>& tolerance);
// "5" and "5%" are 0.05, and "2x" is 1. `origin` is the flag, or the place in a file.
double parse_tolerance(std::string_view text, std::string_view origin);

}  // namespace tare::gate
