// Functions' names as their source has them.
#pragma once

#include <string>
#include <string_view>

namespace tare::functions {

// Demangles a symbol. A compiler's copies of a function, like f.part.0, get f's name.
std::string demangled(std::string_view symbol);

// A demangled name without its return type and parameters: "n::f<int>" for "int n::f<int>(char)".
std::string_view bare_name(std::string_view name);

}  // namespace tare::functions
