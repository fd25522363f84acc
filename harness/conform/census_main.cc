// mutant-census FOLDER [REPETITIONS [SEED]] shows that a suite can fail. In every run, each mutant
// of the folder must fail each check that it names, and each control must pass them all. Every
// check must be named by some mutant.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "harness/conform/listing.h"
#include "harness/conform/plan.h"
#include "harness/launch/interrupt.h"
#include "runtime/base/settings.h"

namespace tare::conform {
namespace {

using results::CheckResult;

// Only the machine excuses a skip. A check that skips for another reason could never fail.
bool blames_the_machine(const std::string& reason) {
  return std::ranges::any_of(
      std::array{"it needs two CPUs", "the machine has", "a sanitizer's", "compiled out"},
      [&](const char* words) { return reason.find(words) != std::string::npos; });
}

class Census {
 public:
  Census(const std::string& folder, Options options)
      : registry_(launch::Registry::load_from(folder)), options_(std::move(options)) {}

  // Returns whether all is well.
  bool take() {
    if (registry_.conformance().empty()) throw UsageError("the folder's manifest lists nothing");
    const std::string& program = registry_.conformance().front().program;
    const Listing listing = ask_for_listing(program);
    if (!listing.fault.empty()) throw UsageError(listing.fault);
    if (listing.plugins.empty()) throw UsageError(program + " lists no plug-in");
    const Checks checks = run_checks(plan_for(listing), options_);
    for (const ListedPlugin& plugin : listing.plugins) review(plugin, checks);
    for (const ListedCheck& check : listing.plugins.front().checks) {
      if (!contains(named_, check.name)) complain("no mutant names the check " + check.name);
    }
    fmt::print(
        "{} of {} mutants were caught in all of {} runs, by {} of {} checks; {} complaints\n",
        always_caught_, mutants_, options_.repetitions, named_.size(),
        listing.plugins.front().checks.size(), complaints_);
    return complaints_ == 0;
  }

 private:
  std::vector<PlannedCheck> plan_for(const Listing& listing) const {
    std::vector<PlannedCheck> plan =
        plan_checks(registry_, choose_plugins(registry_, {}), options_);
    std::erase_if(plan, [&](const PlannedCheck& planned) {
      const ListedPlugin* plugin = listing.find(planned.check.kind, planned.check.plugin);
      return plugin == nullptr ||
             (!plugin->bug.empty() && !contains(plugin->caught_by, planned.check.name));
    });
    return plan;
  }

  void review(const ListedPlugin& plugin, Checks checks) {
    std::erase_if(checks, [&](const auto& check) { return check.plugin != plugin.name; });
    if (plugin.bug.empty()) return review_control(plugin, checks);
    ++mutants_;
    if (plugin.caught_by.empty()) complain(plugin.name + " names no check");
    const std::size_t earlier_complaints = complaints_;
    bool some_ran = false;
    for (const std::string& name : plugin.caught_by) {
      add_once(named_, name);
      const results::ConformanceCheck* check = results::find(checks, name);
      if (check == nullptr) {
        complain(fmt::format("{} names {}, which is no check", plugin.name, name));
        continue;
      }
      fmt::print("{:<32} {:<36} {}/{}  {:.110}\n", plugin.name, name, check->failures, check->runs,
                 split(check->detail, '\n').front());
      if (check->result == CheckResult::kSkipped) {
        if (!blames_the_machine(check->detail)) complain(plugin.name + " skips " + name);
        continue;
      }
      some_ran = true;
      if (check->failures < options_.repetitions || check->detail.starts_with(kTimedOut)) {
        complain(fmt::format("{} ({}) must always fail {}, and not by its time limit", plugin.name,
                             plugin.bug, name));
      }
    }
    if (some_ran && complaints_ == earlier_complaints) ++always_caught_;
  }

  void review_control(const ListedPlugin& plugin, const Checks& checks) {
    for (const results::ConformanceCheck& check : checks) {
      if (check.result == CheckResult::kSkipped && !blames_the_machine(check.detail)) {
        complain(fmt::format("the control {} skips {}: {}", plugin.name, check.name, check.detail));
      }
      if (check.result != CheckResult::kFail) continue;
      complain(fmt::format("the control {} failed {} in {} of {} runs, first with seed {}: {}",
                           plugin.name, check.name, check.failures, check.runs, check.seed,
                           check.detail));
    }
  }

  void complain(const std::string& text) {
    ++complaints_;
    fmt::print("WRONG: {}\n", text);
  }

  launch::Registry registry_;
  Options options_;
  Strings named_;
  std::size_t mutants_ = 0;
  std::size_t always_caught_ = 0;
  std::size_t complaints_ = 0;
};

bool take_census(const Strings& arguments) {
  if (arguments.empty() || arguments.size() > 3) {
    throw UsageError("expected FOLDER [REPETITIONS [SEED]]");
  }
  Options options;
  Settings given({{.name = "repetitions", .value = "1"}, {.name = "seed", .value = "1"}});
  if (arguments.size() > 1) given.set("repetitions", arguments[1]);
  if (arguments.size() > 2) given.set("seed", arguments[2]);
  options.repetitions = static_cast<unsigned>(given.count("repetitions", 1, 10'000));
  options.seed = given.count("seed", 0, 1U << 31);
  return Census(arguments[0], options).take();
}

}  // namespace
}  // namespace tare::conform

int main(int argc, char** argv) {
  try {
    return tare::conform::take_census(tare::Strings(argv + 1, argv + argc)) ? 0 : 1;
  } catch (const tare::launch::Interrupted& interrupted) {
    interrupted.die();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mutant-census: %s\n", error.what());
    return 2;
  }
}
