#include "harness/command/invocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "harness/counters/events/encoding.h"
#include "runtime/base/errors.h"
#include "runtime/base/integers.h"
#include "runtime/base/units.h"

namespace tare::command {
namespace {

constexpr std::uint64_t kMostHeadroomPercent = 1'000'000;

// `Self` is Invocation, const or not.
template <class Self>
auto own_texts(Self& self) {
  return std::array{std::pair{"--command", &self.command},
                    std::pair{"--prepare", &self.steps.prepare},
                    std::pair{"--ready", &self.steps.ready},
                    std::pair{"--load", &self.steps.load},
                    std::pair{"--conclude", &self.steps.conclude},
                    std::pair{"--collector", &self.collector},
                    std::pair{"--output", &self.output}};
}

template <class Self>
auto own_switches(Self& self) {
  return std::array{std::pair{"--show-output", &self.shows_output},
                    std::pair{"--ignore-failure", &self.ignores_failure},
                    std::pair{"--search", &self.searches_heap}};
}

}  // namespace

Invocation Invocation::from(const Strings& arguments) {
  Invocation self{.counters = std::string(counters::kDefaultNames)};
  for (const std::string& argument : arguments) {
    const std::string flag = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(flag.size() + 1, argument.size()));
    for (const auto& [name, text] : own_texts(self)) {
      if (flag == name) *text = value;
    }
    for (const auto& [name, is_on] : own_switches(self)) *is_on = *is_on || flag == name;
    const std::size_t equals = value.find('=');
    if (flag == "--set") self.values.push_back({value.substr(0, equals), value.substr(equals + 1)});
    if (flag == "--warmup") self.warmups = parse_integer<unsigned>(value).value_or(0);
    if (flag == "--input") self.input = value;
    if (flag == "--counters") self.counters = value;
    if (flag == "--wrapper") self.wrapper.push_back(value);
    if (flag == "--timeout") self.timeout_s = parse_number(value).value_or(0);
    if (flag == "--validate") self.validates = true;
    if (flag == "--result") self.result = value;
  }
  if (self.command.empty() || (self.result.empty() && !self.validates)) {
    throw UsageError("tare-command is started by tare", "tare run --command COMMAND");
  }
  return self;
}

Strings Invocation::own_arguments() const {
  Strings arguments{fmt::format("--warmup={}", warmups)};
  for (const auto& [name, text] : own_texts(*this)) {
    if (!text->empty()) arguments.push_back(fmt::format("{}={}", name, *text));
  }
  for (const auto& [name, is_on] : own_switches(*this)) {
    if (*is_on) arguments.emplace_back(name);
  }
  return arguments;
}

bool Invocation::uses_placeholder(const std::string& key) const {
  return std::ranges::any_of(
      std::array{&command, &steps.prepare, &steps.ready, &steps.load, &steps.conclude},
      [&](const std::string* text) { return has_placeholder(*text, key); });
}

bool Invocation::applies_limits_itself() const {
  return collector == kDefaultCollector &&
         std::ranges::all_of(std::array{"heap", "headroom"}, [&](const char* key) {
           return results::find(values, key) == nullptr || uses_placeholder(key);
         });
}

RuntimeSettings Invocation::limits() const {
  RuntimeSettings settings{collector};
  const auto refuse = [](const results::Named<std::string>& given, const char* wanted) {
    throw UsageError(fmt::format("parameter '{}' cannot be '{}'", given.name, given.value), wanted);
  };
  if (const auto* heap = results::find(values, "heap"); heap != nullptr && heap->value != "none") {
    settings.heap_bytes = parse_bytes(heap->value);
    if (settings.heap_bytes.value_or(0) == 0) {
      refuse(*heap, "it takes a size like 512MiB, min, a multiple like 2min, or none");
    }
  }
  if (const auto* headroom = results::find(values, "headroom")) {
    settings.headroom_percent = parse_integer(headroom->value);
    if (settings.headroom_percent.value_or(0) == 0 ||
        settings.headroom_percent > kMostHeadroomPercent) {
      refuse(*headroom, "it takes a whole percentage of the live heap, like 100");
    }
  }
  return settings;
}

}  // namespace tare::command
