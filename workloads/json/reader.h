// A strict RFC 8259 parser that yields one token at a time. It doesn't recurse, and knows nothing
// of the collected heap.
//
// Where the RFC leaves a choice: a repeated key is kept, a number may be of any size, and half a
// surrogate pair is refused, as it has no form in UTF-8.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/mutators/mutator_thread.h"
#include "workloads/json/token.h"

namespace tare::json {

struct SyntaxError : std::runtime_error {
  SyntaxError(std::size_t at, const std::string& cause, const char* remedy)
      : std::runtime_error(cause), offset(at), fix(remedy) {}

  std::size_t offset;
  const char* fix;  // Perhaps empty.
};

class Reader {
 public:
  // If `thread` is not null, next() is a safepoint for it, and keeps polling during a long token.
  explicit Reader(MutatorThread* thread = nullptr) : thread_(thread) {}

  void start(std::string_view text);

  // Valid until the next call. Throws SyntaxError.
  const Token& next();

  std::size_t depth() const noexcept { return open_.size(); }
  std::size_t offset() const noexcept { return at_; }

 private:
  enum class Expect : std::uint8_t { kValue, kFirstItem, kSeparator };
  struct Container {
    Kind kind;
    std::uint32_t items;
  };

  void read_item_or_close();
  void read_key();
  void read_value();
  void open(Kind kind);
  void read_literal(std::string_view word, Kind kind);
  void read_number();
  void skip_digits(const char* wanted);
  void read_string(Kind kind);
  void skip_utf8_sequence();
  void read_escape();
  std::uint32_t read_code_unit();
  void skip_whitespace();
  template <class Predicate>
  void skip_while(Predicate matches);

  // The next byte, or -1 at the end.
  int peek() const noexcept {
    return at_ < text_.size() ? static_cast<unsigned char>(text_[at_]) : -1;
  }
  bool take(char wanted) noexcept;
  void poll() noexcept;
  [[noreturn]] void unexpected(const char* wanted, const char* fix = "") const;

  MutatorThread* thread_;
  std::string_view text_;
  std::size_t at_ = 0;
  Expect expect_ = Expect::kValue;
  std::vector<Container> open_;
  std::string unescaped_;
  Token token_;
};

}  // namespace tare::json
