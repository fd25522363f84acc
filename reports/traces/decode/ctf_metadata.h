#pragma once

#include <string>

#include "tracers/compact/reader/reader.h"

namespace tare::decode {

// For the eight integer types, which are unsigned and then signed, each by rising width.
constexpr int integer_bytes(compact::Type type) { return 1 << (static_cast<int>(type) % 4); }

// Describes, in CTF 1.8's language, the stream that ctf_writer.cc writes. Each source is a class of
// events, whose ID is its index.
std::string ctf_metadata(const compact::Reader& reader);

}  // namespace tare::decode
