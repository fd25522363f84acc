// What `tare calibrate` prints.
#pragma once

#include <string>

#include "harness/gate/calibration/replay.h"

namespace tare::gate {

std::string calibration_text(const Recording& recording, const Calibration& calibration);
std::string calibration_json(const Recording& recording, const Calibration& calibration);

}  // namespace tare::gate
