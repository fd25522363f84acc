#include "workloads/json/writer.h"

#include <array>
#include <charconv>

#include "workloads/json/token.h"

namespace tare::json {

void Writer::grow(std::size_t count) { buffer_.resize(2 * (used_ + count)); }

void Writer::put_integer(std::int64_t value) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  put(std::string_view(digits.data(), end));
}

void Writer::put_escaped(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kSpecialLetters = "\"\\bfnrt";
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::size_t written = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    if (kIsPlain[byte] || byte >= 0x80) continue;
    put(bytes.substr(written, at - written));
    written = at + 1;
    put('\\');
    if (const std::size_t index = kSpecial.find(bytes[at]); index != std::string_view::npos) {
      put(kSpecialLetters[index]);
    } else {
      put("u00");
      put(kHexDigits[byte >> 4]);
      put(kHexDigits[byte & 0xf]);
    }
  }
  put(bytes.substr(written));
}

}  // namespace tare::json
