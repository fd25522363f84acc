#pragma once

#include <string>

#include "reports/traces/decode/selection.h"

namespace tare::decode {

// Describes, in CTF 1.8's language, the stream that ctf_writer.cc writes. Each source is a class of
// events, and the classes are numbered through one trace after another.
std::string ctf_metadata(const Events& events);

}  // namespace tare::decode
