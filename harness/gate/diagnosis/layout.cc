#include "harness/gate/diagnosis/layout.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tare::gate {
namespace {

constexpr double kLeastHotShare = 0.01;
constexpr double kLeastShareOfSlowdown = 0.7;
constexpr double kMostWorkChange = 0.005;

// A function in one file.
struct Placed {
  std::string path;
  const ObjectFile* file = nullptr;
  const Symbol* symbol = nullptr;
};

// Each symbol that the profile has under that name, such as f and f.cold.
std::map<std::string, Placed> symbols_of(const FunctionProfile& profile, const std::string& name,
                                         ObjectFiles& files) {
  std::map<std::string, Placed> symbols;
  const auto function = profile.functions.find(name);
  if (function == profile.functions.end()) return symbols;
  for (const auto& [address, cost] : function->second.addresses) {
    const ObjectFile& file = files[address.first];
    const Symbol* symbol = file.symbol_at(address.second);
    symbols[symbol != nullptr ? symbol->name : file.section_at(address.second)] = {address.first,
                                                                                   &file, symbol};
  }
  return symbols;
}

// Whether an address of each side means the same thing. An instruction's operand may follow the
// address in it, so the true target may be up to 4 bytes further on.
bool is_same_target(const BothSides<Placed>& sides, const BothSides<std::uint64_t>& targets) {
  for (const std::uint64_t operand : {0U, 1U, 2U, 4U}) {
    const Symbol* before = sides[kOld].file->symbol_at(targets[kOld] + operand);
    const Symbol* after = sides[kNew].file->symbol_at(targets[kNew] + operand);
    if (before != nullptr && after != nullptr && before->name == after->name &&
        targets[kOld] - before->start == targets[kNew] - after->start) {
      return true;
    }
  }
  // Constants, the GOT and the PLT have no symbols.
  const std::string section = sides[kOld].file->section_at(targets[kOld]);
  return (section.starts_with(".rodata") || section.starts_with(".got") ||
          section.starts_with(".plt")) &&
         section == sides[kNew].file->section_at(targets[kNew]);
}

// Whether the 4 bytes at `offset` refer to the same thing on both sides, as a distance from their
// end or as an absolute address.
bool is_same_reference(const BothSides<Placed>& sides, std::size_t offset) {
  BothSides<std::uint64_t> relative{};
  BothSides<std::uint64_t> absolute{};
  for (const Side side : kSides) {
    const Symbol& function = *sides[side].symbol;
    std::int32_t field = 0;
    std::memcpy(&field, sides[side].file->code_of(function).data() + offset, sizeof field);
    absolute[side] = static_cast<std::uint64_t>(field);
    relative[side] = function.start + offset + sizeof field + absolute[side];
  }
  constexpr std::uint64_t kLeastFixedAddress = 0x200000;  // Smaller numbers are only numbers.
  return is_same_target(sides, relative) ||
         (absolute[kOld] >= kLeastFixedAddress && is_same_target(sides, absolute));
}

bool is_same_code(const BothSides<Placed>& sides) {
  const auto before = sides[kOld].file->code_of(*sides[kOld].symbol);
  const auto after = sides[kNew].file->code_of(*sides[kNew].symbol);
  if (before.empty() || before.size() != after.size()) return false;
  constexpr std::size_t kFieldBytes = 4;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at] == after[at]) continue;
    std::size_t field = at - std::min(at, kFieldBytes - 1);
    const std::size_t last = std::min(at, before.size() - std::min(before.size(), kFieldBytes));
    if (!sides[kNew].file->is_x86_64() || before.size() < kFieldBytes) return false;
    while (field <= last && !is_same_reference(sides, field)) ++field;
    if (field > last) return false;
    at = field + kFieldBytes - 1;
  }
  return true;
}

double cost_in(const Strings& functions, const Profile& profile, ObjectFiles& files) {
  const FunctionProfile summed = by_function(profile, files);
  double cost = 0;
  for (const std::string& name : functions) cost += summed.cost_of(name);
  return cost;
}

}  // namespace

Strings hot_functions(const BothSides<FunctionProfile>& profiles) {
  Strings names;
  for (const FunctionProfile& profile : profiles) {
    for (const auto& [name, function] : profile.functions) {
      if (profile.share_of(name) >= kLeastHotShare && name != kInKernel) add_once(names, name);
    }
  }
  return names;
}

bool hold_the_slowdown(const Strings& functions, const BothSides<FunctionProfile>& profiles,
                       double ratio) {
  double growth = 0;
  for (const std::string& name : functions) {
    growth += ratio * profiles[kNew].share_of(name) - profiles[kOld].share_of(name);
  }
  return growth >= kLeastShareOfSlowdown * (ratio - 1);
}

bool has_only_moved(const Strings& functions, const BothSides<FunctionProfile>& profiles,
                    ObjectFiles& files) {
  bool has_moved = false;
  for (const std::string& name : functions) {
    const std::map<std::string, Placed> before = symbols_of(profiles[kOld], name, files);
    bool is_on_both = false;
    for (const auto& [symbol, after] : symbols_of(profiles[kNew], name, files)) {
      const auto old = before.find(symbol);
      if (old == before.end()) continue;  // A part that is rarely run, and was sampled only here.
      is_on_both = true;
      if (!after.path.starts_with('/')) return false;
      if (old->second.path == after.path || symbol.starts_with(".plt")) continue;
      if (after.symbol == nullptr || !is_same_code({old->second, after})) return false;
      has_moved = has_moved || after.symbol->start != old->second.symbol->start;
    }
    if (!is_on_both) return false;
  }
  return has_moved;
}

bool does_same_work(const Strings& functions, const BothSides<SimulatedProfile>& profiles,
                    double ratio, ObjectFiles& files) {
  const auto growth_of = [&](Profile SimulatedProfile::* kind) {
    return cost_in(functions, profiles[kNew].*kind, files) /
               cost_in(functions, profiles[kOld].*kind, files) -
           1;
  };
  return std::abs(growth_of(&SimulatedProfile::instructions)) <= kMostWorkChange &&
         growth_of(&SimulatedProfile::cycles) < (ratio - 1) / 2;
}

}  // namespace tare::gate
