// The C library's own snprintf applies each conversion, given a value of the type that it expects.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cwchar>

#include "tracers/compact/printf_format.h"
#include "tracers/compact/reader/specification.h"
#include "tracers/compact/system.h"

namespace tare::compact {

bool append_printf(std::string& out, const Specification& specification, Amounts amounts, Type type,
                   const Value& value) {
  const char letter = specification.rest.back();
  const std::string_view length(specification.rest.data(), specification.rest.size() - 1);
  const auto is_among = [&](std::string_view letters) {
    return letters.find(letter) != letters.npos;
  };
  const auto print = [&](const char* passed_length, auto... argument) {
    const std::string format = '%' + specification.flags + "*.*" + passed_length + letter;
    std::array<char, 2 * kMaxWidth> text;
    const int size = std::snprintf(text.data(), text.size(), format.c_str(), amounts.width,
                                   std::min(amounts.precision, kMaxWidth), argument...);
    if (size >= 0) out.append(text.data(), std::min<std::size_t>(size, text.size() - 1));
    return size >= 0;
  };
  if (letter == 'n') return true;
  if (is_blob(type)) {
    return letter == 's' && print("", value.null ? nullptr : std::string(value.bytes).c_str());
  }
  if (type == Type::kF32 || type == Type::kF64) {
    return is_among("eEfFgGaA") && print("", value.as_double());
  }
  const std::size_t shift = 64 - 8 * integer_bytes_of(length);
  if (is_among("di")) return print("ll", static_cast<long long>(value.bits << shift) >> shift);
  if (is_among("ouxXbB")) {
    return print("ll", static_cast<unsigned long long>(value.bits << shift) >> shift);
  }
  if (letter == 'c') return print(length == "l" ? "l" : "", static_cast<std::wint_t>(value.bits));
  if (letter == 'p') return print("", reinterpret_cast<void*>(value.bits));
  if (letter != 'm') return false;
  const KeepErrno keep;
  errno = static_cast<int>(value.bits);
  return print("");
}

}  // namespace tare::compact
