#include "harness/gate/diagnosis/functions.h"

namespace tare::gate {
namespace {

// The two sides' programs may have different names, but their libraries don't.
std::string function_name_at(const CodeAddress& address, ObjectFiles& files) {
  const auto& [path, place] = address;
  if (!path.starts_with('/')) return path;
  if (const Symbol* symbol = files[path].symbol_at(place)) return readable_name(symbol->name);
  const std::string file = path.substr(path.rfind('/') + 1);
  return "(no symbol, in " + (file.find(".so") != std::string::npos ? file : "the program") + ")";
}

}  // namespace

double FunctionProfile::cost_of(const std::string& name) const {
  const auto found = functions.find(name);
  return found != functions.end() ? found->second.cost : 0;
}

FunctionProfile by_function(const Profile& profile, ObjectFiles& files) {
  FunctionProfile summed;
  for (const auto& [address, cost] : profile) {
    FunctionCost& function = summed.functions[function_name_at(address, files)];
    function.cost += cost;
    function.addresses[address] = cost;
    summed.total += cost;
  }
  return summed;
}

}  // namespace tare::gate
