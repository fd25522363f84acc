// Subjects that are built when they are needed, with whichever toolchain is on PATH at the time.
#pragma once

#include <string>

namespace tare::launch {

// What to install before `builder` can work, or empty if it can already.
std::string missing_toolchain(const std::string& builder);

// Returns the path of the subject's program. Throws ProtocolError.
std::string build_subject(const std::string& builder, const std::string& collector);

}  // namespace tare::launch
