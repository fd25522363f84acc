#pragma once

namespace tare::launch {

// Where ci/build had to unpack packages privately, it leaves `tare-environment` beside the program.
// Each line is VARIABLE=FOLDER, and this appends the folder to that search path.
void adopt_private_packages();

}  // namespace tare::launch
