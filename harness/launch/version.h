#pragma once

namespace tare::launch {

extern const char* const kVersion;
// Empty outside a git checkout. It ends in "-dirty" if tracked files had changed.
extern const char* const kCommit;

}  // namespace tare::launch
