#pragma once

#include "harness/counters/events/encoding.h"
