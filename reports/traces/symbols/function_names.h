// Names the functions in a trace that tare::functions wrote, which holds only their addresses.
#pragma once

#include "runtime/base/strings.h"
#include "tracers/compact/reader/reader.h"

namespace tare::symbols {

// Gives each function its demangled name, file and line. Those come from files that have the build
// ID which the trace records: the one at the recorded path, and any in `folders` or /usr/lib/debug.
// A function with no symbol is named OBJECT+0xOFFSET.
//
// Returns a sentence for the user about each object that lacks names. Any other trace is left as it
// is, at once. Throws UsageError if one of `folders` is not a folder.
Strings name_functions(compact::Reader& reader, const Strings& folders = {});

}  // namespace tare::symbols
