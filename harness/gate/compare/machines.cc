#include "harness/gate/compare/machines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/base/strings.h"

namespace tare::gate {
namespace {

// The fraction by which a fact may vary on one machine. Empty if the fact doesn't help to identify
// the machine.
std::optional<double> allowed_variation(const std::string& fact, const MachineFacts& facts) {
  if (fact == "memory_bytes") return 0.1;  // The kernel keeps some for itself.
  if (fact == "mhz_per_cpu") {             // Frequency scaling makes it vary freely.
    const auto* scaling = results::find(facts, "cpu_scaling_enabled");
    if (scaling != nullptr && scaling->value == results::Value("true")) return std::nullopt;
    return 0.1;
  }
  static const Strings kIdentities{"host_name", "cpu_model", "architecture", "cpu_count",
                                   "cpu_quota"};
  if (contains(kIdentities, fact) || fact.ends_with("_cache_bytes")) return 0;
  return std::nullopt;
}

std::string fact_text(const results::Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

}  // namespace

std::string machine_difference(const MachineFacts& one, const MachineFacts& other) {
  Strings differences;
  for (const auto& [name, value] : one) {
    const auto* counterpart = results::find(other, name);
    const std::optional<double> variation = allowed_variation(name, one);
    if (counterpart == nullptr || !variation) continue;
    if (fact_text(value) == fact_text(counterpart->value)) continue;
    const double* left = std::get_if<double>(&value);
    const double* right = std::get_if<double>(&counterpart->value);
    if (left != nullptr && right != nullptr &&
        !(std::abs(*left - *right) > *variation * std::max(*left, *right))) {
      continue;
    }
    differences.push_back(
        fmt::format("{} {} and {}", name, fact_text(value), fact_text(counterpart->value)));
  }
  return join(differences, "; ");
}

}  // namespace tare::gate
