#include "harness/gate/policy/policy.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/toml.h"
#include "reports/model/amounts.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

constexpr std::size_t kMostPolicyBytes = kMiB;

// A key and its value, with readers that throw UsageError for a value of the wrong form.
struct Setting : TomlEntry {
  [[noreturn]] void fail(std::string_view wanted, std::string fix = {}) const {
    throw UsageError(fmt::format("{}: '{}' {}", origin, key, wanted), std::move(fix));
  }

  std::string text() const {
    const auto* string = value->as_string();
    if (string == nullptr || string->get().empty()) fail("takes some text in quotes");
    return string->get();
  }
  std::string number_as_text() const {
    return value->is_number() ? fmt::format("{}", value->value_or(-1.0)) : text();
  }
  double tolerance() const { return parse_tolerance(number_as_text(), origin); }
  Amount amount() const { return parse_amount(number_as_text(), origin); }
  std::size_t choice(const Strings& choices) const {
    const auto found = std::ranges::find(choices, text());
    if (found == choices.end()) throw unknown_name(origin, "choice", text(), choices);
    return static_cast<std::size_t>(found - choices.begin());
  }

  // A lone value is a list of one.
  std::vector<Setting> elements() const {
    if (!value->is_array()) return {*this};
    std::vector<Setting> all;
    for (const toml::node& element : *value->as_array()) {
      all.push_back({{key, &element, toml_origin(element.source())}});
    }
    return all;
  }
  // In the order of the file. Unless `keys` is empty, any other key is refused.
  std::vector<Setting> members(const Strings& keys = {}) const {
    if (!value->is_table()) fail("takes a table of keys and values");
    std::vector<Setting> all;
    for (const TomlEntry& member : entries_as_written(*value->as_table())) {
      if (!keys.empty() && !contains(keys, member.key)) {
        throw unknown_name(member.origin, "key", member.key, keys);
      }
      all.push_back({member});
    }
    return all;
  }
};

void read_tolerances(const Setting& setting, Policy& policy) {
  if (!setting.value->is_table()) {
    policy.tolerance = setting.tolerance();
    return;
  }
  for (const Setting& line : setting.members()) {
    if (line.key == "default") {
      policy.tolerance = line.tolerance();
    } else {
      policy.overrides.push_back(
          {.metric = line.key, .tolerance = line.tolerance(), .origin = line.origin});
    }
  }
}

Override read_rule(const Setting& table) {
  Override rule{.origin = table.origin};
  for (const Setting& line :
       table.members({"benchmark", "metric", "tolerance", "floor", "better", "gate"})) {
    if (line.key == "benchmark") rule.benchmark = line.text();
    if (line.key == "metric") rule.metric = line.text();
    if (line.key == "tolerance") rule.tolerance = line.tolerance();
    if (line.key == "floor") rule.floor = line.amount();
    if (line.key == "better") rule.better = static_cast<Better>(line.choice({"lower", "higher"}));
    if (line.key == "gate") {
      if (!line.value->is_boolean()) line.fail("takes true or false");
      rule.gated = line.value->value_or(true);
    }
  }
  if (!rule.tolerance && !rule.floor && !rule.better && !rule.gated) {
    table.fail("changes nothing", "give it tolerance, floor, better or gate");
  }
  if (rule.metric == "*" && (rule.floor || rule.better)) {
    table.fail("needs a metric for its floor or direction",
               fmt::format(R"(add a line like metric = "{}")", metrics::kWallNs.key));
  }
  return rule;
}

Budget read_budget(const Setting& table) {
  const bool is_ratio = table.key == "ratio";
  Strings keys{"benchmark", "metric", "max", "min"};
  if (is_ratio) keys.emplace_back("peer");
  Budget budget{.origin = table.origin};
  int thresholds = 0;
  for (const Setting& line : table.members(keys)) {
    if (line.key == "benchmark") budget.benchmark = line.text();
    if (line.key == "metric") budget.metric = line.text();
    if (line.key == "peer") budget.peer = line.text();
    if (line.key != "max" && line.key != "min") continue;
    ++thresholds;
    budget.better = line.key == "max" ? Better::kLower : Better::kHigher;
    budget.threshold = line.amount();
    if (is_ratio && !budget.threshold.unit.empty()) line.fail("is a ratio here, and has no unit");
  }
  if (budget.metric.empty()) table.fail("needs a metric");
  if (is_ratio && budget.peer.empty()) table.fail("needs a peer");
  if (thresholds != 1) table.fail("needs either max or min");
  return budget;
}

void read_renames(const Setting& table, Policy& policy) {
  const auto stars = [](const std::string& text) { return std::ranges::count(text, '*'); };
  for (const Setting& line : table.members()) {
    if (line.value->is_table()) line.fail("holds a dot", "put the old name in quotes");
    policy.renamed.push_back({line.key, line.text()});
    if (stars(line.key) != stars(line.text())) line.fail("and its new name need as many * each");
  }
}

void read_setting(const Setting& setting, Policy& policy) {
  const std::string& key = setting.key;
  if (key == "tolerance") {
    read_tolerances(setting, policy);
  } else if (key == "drift") {
    policy.drift = setting.tolerance();
  } else if (key == "inconclusive") {
    policy.on_inconclusive = static_cast<OnInconclusive>(setting.choice({"warn", "pass", "fail"}));
  } else if (key == "renamed") {
    read_renames(setting, policy);
  } else {
    for (const Setting& element : setting.elements()) {
      if (key == "rule") policy.overrides.push_back(read_rule(element));
      if (key == "budget" || key == "ratio") policy.budgets.push_back(read_budget(element));
      if (key == "added") element.text();  // Only validated: new benchmarks are always allowed.
      if (key == "removed") policy.removed.push_back(element.text());
      if (key == "ignored") policy.ignored.push_back(element.text());
    }
  }
}

}  // namespace

Policy parse_policy(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const Strings keys{"tolerance", "drift", "inconclusive", "rule",    "budget",
                     "ratio",     "added", "removed",      "ignored", "renamed"};
  Policy policy;
  for (const Setting& setting : Setting{{"", &document}}.members(keys))
    read_setting(setting, policy);
  return policy;
}

Policy load_policy(const std::optional<std::string>& path,
                   const std::optional<std::string>& tolerance) {
  Policy policy = path ? parse_policy(read_file(*path, kMostPolicyBytes), *path) : Policy{};
  if (tolerance) policy.tolerance = parse_tolerance(*tolerance, "--tolerance");
  return policy;
}

double parse_tolerance(std::string_view text, std::string_view origin) {
  text = trim(text);
  for (const char* percent : {"%", ""}) {
    if (const auto number = number_before(text, percent)) return *number / 100;
  }
  for (const char* times : {"x", "×"}) {
    if (const auto number = number_before(text, times); number && *number >= 1) return *number - 1;
  }
  throw UsageError(located(origin, fmt::format("'{}' is not a percentage or a factor", text)),
                   "write it like 5, 2.5% or 2x");
}

}  // namespace tare::gate
