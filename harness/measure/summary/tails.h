#pragma once
#include "harness/launch/protocol.h"
namespace tare::measure {
struct ShortTail { std::string metric; double repetitions_needed; };
inline std::vector<ShortTail> short_tails(const std::vector<launch::Repetition>&) { return {}; }
}
