#pragma once

#include "runtime/base/owned_fd.h"

namespace tare::fibers {
using tare::OwnedFd;
}
