#include "harness/conformance/collectors/checks.h"

#include "harness/conformance/check.h"

namespace tare::conformance::collectors {
namespace {

constexpr Check kChecks[] = {TARE_COLLECTOR_CHECKS(TARE_LIST_CHECK)};

}  // namespace

const Suite kSuite{"collector", kChecks};

void CollectorPlugin::declare(const CollectorPromises& declared) {
  promised = declared;
  promises.clear();
  const auto add = [&](const char* promise, bool made) {
    if (made) promises.emplace_back(promise);
  };
  add("reclaims", declared.reclaims);
  add("precise", declared.precise);
  add("concurrent", declared.concurrent);
  add("moving", declared.moving);
  add("interior_pointers", declared.interior_pointers);
  add("finalizers", declared.finalizers);
  add("weak_references", declared.weak_references);
  add("heap_limit", declared.heap_limit);
  add("heap_goal", declared.heap_goal);
  add("short_pauses", declared.short_pauses);
  add("generational", declared.generational);
}

void lacks_hook(std::string_view hook, bool promised) noexcept {
  require(!promised, "its promise needs Mutator::{}, which it lacks", hook);
  skip(fmt::format("it has no Mutator::{}", hook));
}

}  // namespace tare::conformance::collectors
