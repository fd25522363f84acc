// Reads a loaded object's symbols from its file. A traced program need not link libelf for this.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/function_ref.h"
#include "tracers/functions/objects.h"

namespace tare::functions {

using FunctionVisitor =
    FunctionRef<void(std::string_view symbol, std::uintptr_t start, std::size_t size)>;

// A stripped file has only the functions that it exports. One that is missing, or has been
// replaced since it was loaded, has none. Returns whether it has them all.
bool for_each_function(const LoadedObject& object, FunctionVisitor visit);

// The same for the bytes of a file, which may be anything. They are aligned to 8.
bool for_each_function(std::string_view file, FunctionVisitor visit);

}  // namespace tare::functions
