#pragma once

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
