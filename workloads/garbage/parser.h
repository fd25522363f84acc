#pragma once

#include <cstring>
#include <string>

#include "tare/roots.h"
#include "workloads/garbage/syntax.h"
#include "workloads/support/stalls.h"

namespace tare::garbage {

inline constexpr std::uint32_t kFunctionsPerPiece = 2;

// Parses generated source, which it trusts, into the heap of the fiber `Self`. Children are made
// before their parents. Each function returns an address that its caller must root at once.
template <class Self>
class Parser {
 public:
  Parser(Self& self, Stalls& stalls, const std::string& source, std::uint32_t stamp) noexcept
      : self_(self), stalls_(stalls), start_(source.c_str()), at_(start_), stamp_(stamp) {}

  Node* file() { return list(Kind::kFile, 0, nullptr, &Parser::function, '\0'); }

 private:
  using Rule = Node* (Parser::*)();

  Node* function() {
    const std::uint32_t begin = here();
    const Root comment(self_, delimited(Kind::kComment, '\n'));
    skip("fn ");
    const Root called(self_, name());
    const Root body(self_, block());
    // Yields once in each file, so that every waiting fiber has the only reference to part of a
    // tree.
    if (begin == 0) self_.yield();
    stalls_.clock().template step<kFunctionsPerPiece>();
    return branch(Kind::kFunction, begin, 0, comment, called, body);
  }

  Node* block() {
    const std::uint32_t begin = here();
    skip("{");
    return list(Kind::kBlock, begin, nullptr, &Parser::statement, '}');
  }

  Node* statement() {
    const std::uint32_t begin = here();
    const char keyword = *at_;
    if (keyword == 'l') {
      skip("let ");
      const Root variable(self_, name());
      skip("=");
      const Root value(self_, expression());
      skip(";");
      return branch(Kind::kLet, begin, 0, variable, value);
    }
    while (*at_++ != ' ') continue;
    const Root value(self_, expression());
    if (keyword == 'r') {
      skip(";");
      return branch(Kind::kReturn, begin, 0, value);
    }
    const Root body(self_, block());
    if (keyword == 'w') return branch(Kind::kWhile, begin, 0, value, body);
    skip("else");
    const Root otherwise(self_, block());
    return branch(Kind::kIf, begin, 0, value, body, otherwise);
  }

  Node* expression() {
    const std::uint32_t begin = here();
    if (is_letter(*at_)) {
      Node* named = name();
      if (*at_ != '(') return named;
      skip("(");
      return list(Kind::kCall, begin, named, &Parser::expression, ')');
    }
    if (*at_ == '"') return delimited(Kind::kString, '"');
    if (*at_ != '(') return number();
    skip("(");
    const Root left(self_, expression());
    const auto sign = static_cast<unsigned char>(*at_++);
    const Root right(self_, expression());
    skip(")");
    return branch(Kind::kBinary, begin, sign, left, right);
  }

  Node* number() {
    const std::uint32_t begin = here();
    std::uint64_t value = 0;
    while (*at_ >= '0' && *at_ <= '9') value = value * 10 + static_cast<unsigned>(*at_++ - '0');
    return fill(*make<Node>(self_), Kind::kNumber, begin, value);
  }

  Node* name() {
    const char* first = at_;
    while (is_letter(*at_)) ++at_;
    return word(Kind::kName, static_cast<std::uint32_t>(first - start_), {first, at_});
  }

  Node* delimited(Kind kind, char closer) {
    const std::uint32_t begin = here();
    const char* first = at_ + 1;
    at_ = std::strchr(first, closer) + 1;
    return word(kind, begin, {first, at_ - 1});
  }

  Node* word(Kind kind, std::uint32_t begin, std::string_view letters) {
    const Root text(self_, make_array<char>(self_, letters.size()));
    std::memcpy(elements(text.get()), letters.data(), letters.size());
    auto* made = make<Word>(self_);
    self_.store(made, made->text, text.get());
    return fill(made->node, kind, begin, 0);
  }

  template <class... Roots>
  Node* branch(Kind kind, std::uint32_t begin, std::uint64_t value, const Roots&... children) {
    auto* made = make<Branch<sizeof...(Roots)>>(self_);
    Ptr<Node>* field = made->children;
    (self_.store(made, *field++, children.get()), ...);
    return fill(made->node, kind, begin, value);
  }

  Node* list(Kind kind, std::uint32_t begin, Node* first, Rule item, char closer) {
    const Root head(self_, first);
    const Root array(self_, items(item, closer, 0));
    if (closer != '\0') ++at_;
    auto* made = make<List>(self_);
    self_.store(made, made->head, head.get());
    self_.store(made, made->items, array.get());
    return fill(made->node, kind, begin, 0);
  }

  // Recurses once for each item, which stays rooted in its frame until the array's length is known.
  Nodes* items(Rule item, char closer, std::size_t index) {
    if (*at_ == closer) return make_array<Ptr<Node>>(self_, index);
    if (*at_ == ',') ++at_;
    const Root parsed(self_, (this->*item)());
    Nodes* array = items(item, closer, index + 1);
    self_.store(array, (*array)[index], parsed.get());
    return array;
  }

  Node* fill(Node& node, Kind kind, std::uint32_t begin, std::uint64_t value) const noexcept {
    node = {.kind = kind, .stamp = stamp_, .begin = begin, .end = here(), .value = value};
    return &node;
  }

  static bool is_letter(char character) noexcept { return character >= 'a' && character <= 'z'; }
  void skip(std::string_view token) noexcept { at_ += token.size(); }
  std::uint32_t here() const noexcept { return static_cast<std::uint32_t>(at_ - start_); }

  Self& self_;
  Stalls& stalls_;
  const char* const start_;
  const char* at_;
  const std::uint32_t stamp_;
};

}  // namespace tare::garbage
