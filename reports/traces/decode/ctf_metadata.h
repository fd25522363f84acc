#pragma once

#include <string>

#include "tracers/compact/reader/reader.h"

namespace tare::decode {

// The size of an integer type. Type lists the four unsigned ones and then the four signed ones,
// each from narrowest to widest.
constexpr int integer_bytes(compact::Type type) { return 1 << (static_cast<int>(type) % 4); }

// Describes, in CTF 1.8's language, the stream that ctf_writer.cc writes. Each source is a class of
// events, whose ID is its index.
std::string ctf_metadata(const compact::Reader& reader);

}  // namespace tare::decode
