// The language that `garbage` parses, and its syntax trees.
//
//   file       = { function }
//   function   = comment "fn " name block
//   block      = "{" { statement } "}"
//   statement  = "let " name "=" expression ";"  |  "return " expression ";"
//              | "while " expression block  |  "if " expression block "else" block
//   expression = number | string | name | name "(" [ expression { "," expression } ] ")"
//              | "(" expression operator expression ")"
//
// A comment runs from # to the end of its line, a string lies between double quotes, a name is
// lower-case letters, and an operator is one character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/base/random.h"
#include "tare/layout.h"

namespace tare::garbage {

enum class Kind : std::uint32_t {
  kNumber = 1,  // A bare Node.
  kName,        // These three are a Word.
  kString,
  kComment,
  kReturn,  // A Branch<1>: the value.
  kLet,     // A Branch<2>: name and value; condition and block; left and right.
  kWhile,
  kBinary,
  kIf,  // A Branch<3>: condition and two blocks; comment, name and block.
  kFunction,
  kCall,  // A List. Only a call has a head, the name.
  kBlock,
  kFile,
};

// The start of every node.
struct Node {
  Kind kind;
  std::uint32_t stamp;  // Tells this tree from others of the same source.
  std::uint32_t begin;  // The node's range of bytes in the source.
  std::uint32_t end;
  std::uint64_t value;  // A number's value, or an operator's character.
};

struct Word {
  Node node;
  Ptr<Array<char>> text;  // Without quotes, # or line end.
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Word, text)}); }
};

template <std::size_t kChildren>
struct Branch {
  Node node;
  Ptr<Node> children[kChildren];
  static constexpr PointerMask pointers() {
    return ((PointerMask{1} << kChildren) - 1) << (sizeof(Node) / kWordBytes);
  }
};

using Nodes = Array<Ptr<Node>>;

struct List {
  Node node;
  Ptr<Node> head;
  Ptr<Nodes> items;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(List, head), offsetof(List, items)});
  }
};

// A node's digest is that of its contents (its text, or its children's digests in order, folded
// into 0) with its own fields folded in.
constexpr std::uint64_t digest_node(std::uint64_t contents, const Node& node) noexcept {
  const std::uint64_t place = std::uint64_t{node.begin} << 32 | node.end;
  return fold(fold(contents, place), node.value << 8 | static_cast<std::uint64_t>(node.kind));
}

constexpr std::uint64_t digest_text(std::string_view text) noexcept {
  std::uint64_t digest = text.size();
  for (const char letter : text) digest = digest * 33 + static_cast<unsigned char>(letter);
  return digest;
}

}  // namespace tare::garbage
