// Finds the traces of a process in its core dump, without the program's binary.
//
// A module's storage is the image of a flight file, on a page boundary, so a scan finds its header.
// Memory may also hold copies of headers, and of whole files. So an image must have the intact
// header of a flight file, lie in writable memory, and have some intact pages unless the core is
// cut off there. It is then a module's if:
//
//   - its pages start a mapping of their own, on a huge page, as Storage puts them; or else
//   - it names this process, is not closed, and has a header unlike that of any flight file or
//   image
//     of the first kind. That finds a deleted flight file, and a child that could not make one.
//
// Kernels leave shared file mappings out of a core, so a flight file is read from the disk.
#pragma once

#include "reports/traces/decode/core_file.h"
#include "reports/traces/decode/inputs.h"

namespace tare::decode {

// Adds the traces in the order of their names. Throws UsageError if there are
// none.
void add_modules_of_core(const CoreFile& core, Inputs& inputs);

}  // namespace tare::decode
