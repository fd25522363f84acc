#include "tracers/functions/names.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace tare::functions {

std::string demangled(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string_view bare_name(std::string_view name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  constexpr std::string_view kOperator = "operator";
  std::size_t start = 0;
  int depth = 0;  // In angle brackets.
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view rest = name.substr(at);
    if (rest.starts_with(kAnonymous)) {
      at += kAnonymous.size() - 1;
    } else if (depth == 0 && rest.starts_with(kOperator) && (at == start || name[at - 1] == ':')) {
      // What follows may be any bracket or a space.
      return name.substr(start, name.find('(', at + kOperator.size() + 1) - start);
    } else if (rest[0] == '<' || rest[0] == '>') {
      depth += rest[0] == '<' ? 1 : -1;
    } else if (depth == 0 && rest[0] == ' ') {
      start = at + 1;
    } else if (depth == 0 && rest[0] == '(') {
      return name.substr(start, at - start);
    }
  }
  return name;
}

}  // namespace tare::functions
