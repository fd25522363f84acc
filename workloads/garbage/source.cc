#include "workloads/garbage/source.h"

#include <initializer_list>
#include <string_view>
#include <utility>

#include "workloads/garbage/syntax.h"

namespace tare::garbage {
namespace {

// Each function writes one construct and returns its digest.
class Generator {
 public:
  explicit Generator(Random random) : random_(random) {}

  Source file() && {
    const std::uint32_t least_bytes = between(2'000, 12'000);
    std::uint64_t contents = 0;
    std::uint32_t count = 0;
    for (; source_.bytes < least_bytes; ++count) {
      contents = fold(contents, function());
      if (count == 0) source_.first_function_bytes = source_.bytes;
    }
    source_.digest = list(Kind::kFile, 0, contents, count);
    return std::move(source_);
  }

 private:
  std::uint64_t function() {
    const std::uint32_t begin = here();
    // A braced list is evaluated from left to right.
    return branch(Kind::kFunction, begin,
                  {word(Kind::kComment, "#", between(40, 600), "\n"), name_after("fn "), block(2)});
  }

  std::uint64_t block(int depth) {
    const std::uint32_t begin = write("{");
    const std::uint32_t count = between(1, 3);
    std::uint64_t contents = 0;
    for (std::uint32_t index = 0; index < count; ++index)
      contents = fold(contents, statement(depth));
    write("}");
    return list(Kind::kBlock, begin, contents, count);
  }

  std::uint64_t statement(int depth) {
    const std::uint32_t begin = here();
    switch (random_.below(depth > 0 ? 6 : 4)) {
      case 0:
        return branch(Kind::kReturn, begin, {expression_between("return ", ";")});
      case 4:
        return branch(Kind::kWhile, begin, {expression_between("while ", ""), block(depth - 1)});
      case 5:
        return branch(Kind::kIf, begin,
                      {expression_between("if ", ""), block(depth - 1), else_block(depth - 1)});
      default:
        return branch(Kind::kLet, begin, {name_after("let "), expression_between("=", ";")});
    }
  }

  std::uint64_t expression(int depth) {
    switch (random_.below(depth > 0 ? 7 : 4)) {
      case 0:
        return number();
      case 1:
        return word(Kind::kString, "\"", between(4, 160), "\"");
      case 2:
      case 3:
        return name_after("");
      case 4:
        return call(depth - 1);
      default:
        return binary(depth - 1);
    }
  }

  std::uint64_t number() {
    const std::uint32_t value = random_.below(100'000);
    return node(Kind::kNumber, write(std::to_string(value)), 0, sizeof(Node), value);
  }

  std::uint64_t binary(int depth) {
    const std::uint32_t begin = write("(");
    const std::uint64_t left = expression(depth);
    const std::string_view sign = std::string_view("+-*/<>&|").substr(random_.below(8), 1);
    write(sign);
    const std::uint64_t right = expression(depth);
    write(")");
    return branch(Kind::kBinary, begin, {left, right}, static_cast<unsigned char>(sign.front()));
  }

  std::uint64_t call(int depth) {
    const std::uint32_t begin = here();
    std::uint64_t contents = fold(0, name_after(""));
    write("(");
    const std::uint32_t count = between(0, 4);
    for (std::uint32_t index = 0; index < count; ++index) {
      if (index > 0) write(",");
      contents = fold(contents, expression(depth));
    }
    write(")");
    return list(Kind::kCall, begin, contents, count);
  }

  std::uint64_t else_block(int depth) {
    write("else");
    return block(depth);
  }

  std::uint64_t expression_between(std::string_view before, std::string_view after) {
    write(before);
    const std::uint64_t digest = expression(2);
    write(after);
    return digest;
  }

  std::uint64_t name_after(std::string_view before) {
    write(before);
    return word(Kind::kName, "", between(1, 12), "");
  }

  std::uint64_t word(Kind kind, std::string_view open, std::uint32_t size, std::string_view close) {
    std::string text(size, ' ');
    for (char& letter : text) letter = static_cast<char>('a' + random_.below(26));
    const std::uint32_t begin = write(open);
    write(text);
    write(close);
    count_object(sizeof(Array<char>) + size);
    return node(kind, begin, digest_text(text), sizeof(Word));
  }

  std::uint64_t branch(Kind kind, std::uint32_t begin,
                       std::initializer_list<std::uint64_t> children, std::uint64_t value = 0) {
    std::uint64_t contents = 0;
    for (const std::uint64_t child : children) contents = fold(contents, child);
    return node(kind, begin, contents, sizeof(Node) + children.size() * kWordBytes, value);
  }

  std::uint64_t list(Kind kind, std::uint32_t begin, std::uint64_t contents, std::uint32_t count) {
    count_object(sizeof(Nodes) + count * kWordBytes);
    return node(kind, begin, contents, sizeof(List));
  }

  std::uint64_t node(Kind kind, std::uint32_t begin, std::uint64_t contents, std::size_t bytes,
                     std::uint64_t value = 0) {
    ++source_.nodes;
    count_object(bytes);
    return digest_node(contents, {.kind = kind, .begin = begin, .end = here(), .value = value});
  }

  void count_object(std::size_t bytes) {
    ++source_.objects;
    source_.bytes += static_cast<std::uint32_t>(bytes);
  }

  // Returns where it starts.
  std::uint32_t write(std::string_view text) {
    const std::uint32_t begin = here();
    source_.text += text;
    return begin;
  }
  std::uint32_t here() const { return static_cast<std::uint32_t>(source_.text.size()); }
  std::uint32_t between(std::uint32_t least, std::uint32_t most) {
    return least + random_.below(most - least + 1);
  }

  Random random_;
  Source source_;
};

}  // namespace

Source generate_source(Random random) { return Generator(random).file(); }

}  // namespace tare::garbage
