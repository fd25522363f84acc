// How a trace names functions without holding their names. Its layout is kCalls, and its sources
// are:
//
//                name             line               file       format
//   an object    kObjectName      the object's key   its path   its build ID in hex, or empty
//   a function   kScopeEntryName  its object's key   empty      an address in it, such as 0x11a0
//
// An object is a program or a shared library. The address is the one that the linker gave.
#pragma once

#include <span>
#include <string_view>

namespace tare::functions {

inline constexpr std::string_view kObjectName = "object";
inline constexpr std::string_view kAddressPrefix = "0x";

// The scope of every function that is in no object, or that the dictionary has no room for.
inline constexpr std::string_view kOtherFunctions = "(other functions)";

// Writes two digits for each byte, and returns where they end.
inline char* put_hex(char* to, std::span<const unsigned char> bytes) noexcept {
  for (const unsigned char byte : bytes) {
    *to++ = "0123456789abcdef"[byte / 16];
    *to++ = "0123456789abcdef"[byte % 16];
  }
  return to;
}

}  // namespace tare::functions
