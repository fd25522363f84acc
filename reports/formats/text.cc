#include "reports/formats/text.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace tare::reports {
namespace {

constexpr UChar32 kReplacement = 0xfffd;

struct Character {
  UChar32 code = kReplacement;
  std::size_t bytes = 1;
};

// A byte that starts no valid sequence counts as one U+FFFD.
Character first_character(std::string_view text) {
  std::size_t bytes = 0;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
  U8_NEXT(text, bytes, text.size(), code);
  return code < 0 ? Character{} : Character{code, bytes};
}

// Controls, line and paragraph separators, the marks that reorder text, and what XML forbids.
bool is_unprintable(UChar32 code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || (code >= kReplacement && code <= 0xffff);
}

// wcwidth() would answer by the locale.
std::size_t columns_of(UChar32 code) {
  if (code < 0x300) return 1;  // No character before the combining marks is wide.
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

// The length in bytes of the longest prefix that fits `width` columns.
std::size_t prefix_bytes(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  while (bytes < text.size()) {
    const Character character = first_character(text.substr(bytes));
    if (columns_of(character.code) > width) break;
    width -= columns_of(character.code);
    bytes += character.bytes;
  }
  return bytes;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code == '\t' || code == '\n' || code == '\r') {
      out += ' ';
    } else {
      out += is_unprintable(code) ? "\uFFFD" : text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return out;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += columns_of(character.code);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string elide(std::string_view text, std::size_t width) {
  std::string clean = printable(text);
  const std::size_t full = display_width(clean);
  if (full <= width) return clean;
  const std::size_t side = (width - 2) / 2;
  return clean.substr(0, prefix_bytes(clean, side)) + "…" +
         clean.substr(prefix_bytes(clean, full - side));
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  const std::string clean = printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = clean; !rest.empty();) {
    std::size_t end = prefix_bytes(rest, width);
    if (end < rest.size()) {
      const std::size_t space = rest.rfind(' ', end);
      end = space != std::string_view::npos ? space : std::min(rest.find(' '), rest.size());
    }
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return lines;
}

std::string paragraph(const std::string& prefix, const std::string& text) {
  std::string out;
  for (const std::string& line : wrap(text, kLineWidth - prefix.size())) {
    out.append(out.empty() ? prefix : std::string(prefix.size(), ' ')).append(line).append("\n");
  }
  return out;
}

std::string join_nonempty(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (!out.empty() && !part.empty()) out += separator;
    out += part;
  }
  return out;
}

std::string join_as_prose(std::vector<std::string> parts) {
  if (parts.empty()) return "";
  const std::string last = parts.back();
  parts.pop_back();
  return join_nonempty({join_nonempty(parts, ", "), last}, " and ");
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
    text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::vector<std::string> short_paths(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::string& path : paths) {
    const auto is_shared = [&](std::string_view tail) {
      return std::any_of(paths.begin(), paths.end(), [&](const std::string& other) {
        return other != path && (other.ends_with(tail) || other == tail.substr(1));
      });
    };
    std::size_t slash = path.rfind('/');
    while (slash != std::string::npos && is_shared(std::string_view(path).substr(slash))) {
      slash = slash == 0 ? std::string::npos : path.rfind('/', slash - 1);
    }
    names.push_back(path.substr(slash + 1));
  }
  return names;
}

}  // namespace tare::reports
