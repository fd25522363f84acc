// A mutant is a working plug-in with one bug switched on. Each kind lists its mutants in tables,
// and the plug-in's code marks each bug with its mutant's name: `if (has("short-event-id")) ...`.
#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "harness/conformance/program.h"

namespace tare::conformance {

struct Mutant {
  const char* name;
  const char* caught_by;  // The checks that must fail, with commas between them.
  const char* bug;
};

// Set once, before a check starts. It stays null for a control.
inline const Mutant* active_mutant = nullptr;

// A mutant's name, which is looked up at compile time. So a misspelt name does not compile.
template <const auto&... kTables>
class FlawIn {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  consteval FlawIn(const char* name) : mutant_(find(name)) {}

  bool is_active() const noexcept { return mutant_ == active_mutant; }

 private:
  static constexpr const Mutant* find(std::string_view name) {
    for (const std::span<const Mutant> table : {std::span<const Mutant>(kTables)...}) {
      for (const Mutant& mutant : table) {
        if (mutant.name == name) return &mutant;
      }
    }
    throw std::invalid_argument("no mutant has that name");
  }

  const Mutant* mutant_;
};

// `make_plugin` takes the mutant's name.
void add_mutants(Program& program, auto make_plugin, std::span<const Mutant> mutants) {
  for (const Mutant& mutant : mutants) {
    program.add_mutant(make_plugin(mutant.name), {mutant.bug, split(mutant.caught_by, ','),
                                                  [&mutant] { active_mutant = &mutant; }});
  }
}

}  // namespace tare::conformance
