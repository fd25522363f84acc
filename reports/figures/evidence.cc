#include "reports/figures/evidence.h"

#include <algorithm>
#include <array>

namespace tare::reports::figures {

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames{"reproduced", "not-reproduced", "not-measurable"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string_view to_string(RuleStatus status) {
  constexpr std::array kNames{"holds", "fails", "unclear", "lacking", "note"};
  return kNames[static_cast<std::size_t>(status)];
}

RuleStatus above(const stats::Estimate& estimate, double limit) {
  if (!estimate.low || !estimate.high) return RuleStatus::kUnclear;
  if (*estimate.low > limit) return RuleStatus::kHolds;
  return *estimate.high <= limit ? RuleStatus::kFails : RuleStatus::kUnclear;
}

RuleStatus below(const stats::Estimate& estimate, double limit) {
  if (!estimate.low || !estimate.high) return RuleStatus::kUnclear;
  if (*estimate.high < limit) return RuleStatus::kHolds;
  return *estimate.low >= limit ? RuleStatus::kFails : RuleStatus::kUnclear;
}

void Evidence::add(RuleStatus status, std::string text) {
  if (status == RuleStatus::kUnclear) {
    text += " That is within the noise of the rule's limit.";
    add_once(remedies_, "Use a quieter machine, or go on with --resume and a longer --max-time.");
  }
  findings_.push_back({status, std::move(text)});
}

void Evidence::check(bool holds, std::string text) {
  add(holds ? RuleStatus::kHolds : RuleStatus::kFails, std::move(text));
}

bool Evidence::needs(bool present, std::string lack, std::string_view remedy) {
  if (present) return true;
  add(RuleStatus::kLacking, std::move(lack));
  add_once(remedies_, std::string(remedy));
  return false;
}

bool Evidence::has(RuleStatus status) const {
  return std::ranges::count(findings_, status, &Finding::status) > 0;
}

bool Evidence::is_in_the_noise() const {
  return has(RuleStatus::kUnclear) && !has(RuleStatus::kLacking) && !has(RuleStatus::kFails);
}

Verdict Evidence::verdict() const {
  if (has(RuleStatus::kLacking)) return Verdict::kNotMeasurable;
  if (has(RuleStatus::kFails)) return Verdict::kNotReproduced;
  return has(RuleStatus::kHolds) && !has(RuleStatus::kUnclear) ? Verdict::kReproduced
                                                               : Verdict::kNotMeasurable;
}

std::string Evidence::remedy() const {
  return verdict() == Verdict::kNotMeasurable ? join(remedies_, " ") : "";
}

std::string Evidence::text() const {
  Strings sentences;
  sentences.reserve(findings_.size() + 1);
  for (const Finding& finding : findings_) sentences.push_back(finding.text);
  if (const std::string advice = remedy(); !advice.empty()) sentences.push_back(advice);
  return join(sentences, " ");
}

}  // namespace tare::reports::figures
