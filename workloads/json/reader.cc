#include "workloads/json/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace tare::json {
namespace {

void append_utf8(std::string& out, std::uint32_t code) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out.push_back(static_cast<char>(0xff80U >> following | code >> (6 * following)));
  while (following-- > 0) out.push_back(static_cast<char>(0x80 | (code >> (6 * following) & 0x3f)));
}

}  // namespace

void Reader::start(std::string_view text) {
  text_ = text;
  at_ = 0;
  expect_ = Expect::kValue;
  open_.clear();
}

inline void Reader::poll() noexcept {
  if (thread_ != nullptr) thread_->safepoint();
}

inline bool Reader::take(char wanted) noexcept {
  if (peek() != wanted) return false;
  ++at_;
  return true;
}

template <class Predicate>
inline void Reader::skip_while(Predicate matches) {
  for (std::size_t at = at_;; poll()) {
    const std::size_t limit = std::min(text_.size(), at + kPieceBytes);
    while (at < limit && matches(static_cast<unsigned char>(text_[at]))) ++at;
    at_ = at;
    if (at < limit || at == text_.size()) return;
  }
}

inline void Reader::skip_whitespace() {
  if (peek() > ' ') return;
  skip_while([](int byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; });
}

void Reader::unexpected(const char* wanted, const char* fix) const {
  const int byte = peek();
  const std::string found = byte < 0                    ? "the end of the file"
                            : byte >= ' ' && byte < 127 ? fmt::format("'{}'", text_[at_])
                                                        : fmt::format("byte 0x{:02x}", byte);
  if (byte == '/') fix = "JSON has no comments: remove them";
  throw SyntaxError(at_, fmt::format("expected {}, but found {}", wanted, found), fix);
}

const Token& Reader::next() {
  poll();
  skip_whitespace();
  if (expect_ == Expect::kValue) {
    read_value();
  } else if (!open_.empty()) {
    read_item_or_close();
  } else if (at_ == text_.size()) {
    token_.kind = Kind::kEnd;
  } else {
    unexpected("the end of the document",
               "a file holds one value: join JSON lines into an array with jq -s . FILE");
  }
  return token_;
}

void Reader::read_item_or_close() {
  Container& container = open_.back();
  const bool is_object = container.kind == Kind::kObject;
  const char closer = is_object ? '}' : ']';
  if (take(closer)) {
    token_ = {.kind = Kind::kClose, .closed = container.kind, .items = container.items};
    open_.pop_back();
    expect_ = Expect::kSeparator;
    return;
  }
  if (expect_ == Expect::kSeparator) {
    if (!take(',')) unexpected(is_object ? "',' or '}'" : "',' or ']'");
    skip_whitespace();
    if (peek() == closer) unexpected("another item after ','", "remove the trailing comma");
  }
  ++container.items;
  if (is_object) return read_key();
  read_value();
}

void Reader::read_key() {
  if (peek() != '"') unexpected("a key in double quotes");
  read_string(Kind::kKey);
  skip_whitespace();
  if (!take(':')) unexpected("':'");
  expect_ = Expect::kValue;
}

void Reader::read_value() {
  expect_ = Expect::kSeparator;
  switch (const int byte = peek()) {
    case '{':
      return open(Kind::kObject);
    case '[':
      return open(Kind::kArray);
    case '"':
      return read_string(Kind::kString);
    case 't':
      return read_literal("true", Kind::kTrue);
    case 'f':
      return read_literal("false", Kind::kFalse);
    case 'n':
      return read_literal("null", Kind::kNull);
    default:
      if (byte == '-' || (byte >= '0' && byte <= '9')) return read_number();
      const std::string_view rest = text_.substr(at_);
      const bool not_finite = rest.starts_with("NaN") || rest.starts_with("Infinity");
      unexpected("a value", not_finite ? "JSON has no NaN or Infinity: write null" : "");
  }
}

void Reader::open(Kind kind) {
  if (open_.size() == kMaxDepth) {
    throw SyntaxError(at_, fmt::format("nesting is deeper than the limit of {}", kMaxDepth), "");
  }
  ++at_;
  open_.push_back({kind, 0});
  token_.kind = kind;
  expect_ = Expect::kFirstItem;
}

void Reader::read_literal(std::string_view word, Kind kind) {
  for (const char letter : word) {
    if (!take(letter)) unexpected(fmt::format("the rest of '{}'", word).c_str());
  }
  token_.kind = kind;
}

inline void Reader::skip_digits(const char* wanted) {
  const std::size_t first = at_;
  skip_while([](int byte) { return byte >= '0' && byte <= '9'; });
  if (at_ == first) unexpected(wanted);
}

void Reader::read_number() {
  constexpr std::size_t kLongestInteger = 20;
  const std::size_t first = at_;
  take('-');
  const std::size_t first_digit = at_;
  skip_digits("a digit after '-'");
  if (text_[first_digit] == '0' && at_ > first_digit + 1) {
    throw SyntaxError(first_digit, "a number has a leading zero", "");
  }
  const std::size_t integer_end = at_;
  if (take('.')) skip_digits("a digit after '.'");
  if (take('e') || take('E')) {
    if (!take('+')) take('-');
    skip_digits("a digit in the exponent");
  }
  const std::string_view text = text_.substr(first, at_ - first);
  const bool is_integer =
      at_ == integer_end && text.size() <= kLongestInteger && text != "-0" &&
      std::from_chars(text.data(), text.data() + text.size(), token_.integer).ec == std::errc{};
  token_.kind = is_integer ? Kind::kInteger : Kind::kNumber;
  token_.text = text;
}

// The token of a string with no escape points into the text, with no copy.
void Reader::read_string(Kind kind) {
  const std::size_t quote = at_++;
  std::size_t uncopied = at_;
  unescaped_.clear();
  for (;; poll()) {
    skip_while([](int byte) { return kIsPlain[byte]; });
    const int byte = peek();
    if (byte == '"') break;
    if (byte == '\\') {
      unescaped_.append(text_.substr(uncopied, at_ - uncopied));
      read_escape();
      uncopied = at_;
    } else if (byte >= 0x80) {
      skip_utf8_sequence();
    } else if (byte < 0) {
      throw SyntaxError(quote, "the file ends inside the string that starts here", "");
    } else {
      throw SyntaxError(at_, fmt::format("a string holds the control character 0x{:02x}", byte),
                        "close the string, or write the character as an escape such as \\n");
    }
  }
  token_.kind = kind;
  token_.text = text_.substr(uncopied, at_++ - uncopied);
  if (!unescaped_.empty()) token_.text = unescaped_.append(token_.text);
}

// By the table in RFC 3629, section 4: the range of the second byte rules out overlong forms,
// surrogates and everything past U+10FFFF.
void Reader::skip_utf8_sequence() {
  const std::size_t first = at_;
  const int lead = peek();
  int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  int most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  bool valid = lead >= 0xc2 && lead <= 0xf4;
  for (int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3; valid && following > 0; --following) {
    ++at_;
    valid = peek() >= least && peek() <= most;
    least = 0x80;
    most = 0xbf;
  }
  if (!valid) {
    throw SyntaxError(first, fmt::format("invalid UTF-8, starting with byte 0x{:02x}", lead),
                      "convert the file to UTF-8, as with iconv -f WINDOWS-1252 -t UTF-8 FILE");
  }
  ++at_;
}

void Reader::read_escape() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const std::size_t backslash = at_++;
  if (!take('u')) {
    const std::size_t index = kLetters.find(static_cast<char>(peek()));
    if (index == std::string_view::npos) {
      unexpected(R"(one of "\/bfnrtu after '\')", R"(write a backslash as \\)");
    }
    ++at_;
    return unescaped_.push_back(kMeanings[index]);
  }
  std::uint32_t code = read_code_unit();
  if (code >= 0xd800 && code <= 0xdfff) {
    const std::uint32_t low = code < 0xdc00 && take('\\') && take('u') ? read_code_unit() : 0;
    if (low < 0xdc00 || low > 0xdfff) {
      throw SyntaxError(backslash, fmt::format("\\u{:04x} is half of a surrogate pair", code),
                        "add the other half, or write \\ufffd");
    }
    code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
  }
  append_utf8(unescaped_, code);
}

std::uint32_t Reader::read_code_unit() {
  const std::string_view digits = text_.substr(at_, 4);
  std::uint32_t unit = 0;
  const auto count = static_cast<std::size_t>(
      std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data());
  at_ += count;
  if (count != 4) unexpected("four hexadecimal digits after \\u");
  return unit;
}

}  // namespace tare::json
