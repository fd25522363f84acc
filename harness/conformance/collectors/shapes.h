// Every type that the checks allocate. A collector's allocation is a template over layouts, so its
// adapter is compiled for exactly these.
#pragma once

#include <array>

#include "tare/weak.h"

namespace tare::conformance::collectors {

struct Node {
  Ptr<Node> next;
  std::uint64_t value;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Node, next)}); }
};

struct Vertex {
  using Element = Ptr<Vertex>;
  std::uint64_t id;
  std::uint64_t degree;
};

// Pointers at both ends of each half of the mask, and integers around them and beyond it.
struct Wide {
  Ptr<Node> word_0;
  std::array<std::uint64_t, 30> low;
  Ptr<Node> word_31;
  Ptr<Node> word_32;
  std::array<std::uint64_t, 30> high;
  Ptr<Node> word_63;
  std::array<std::uint64_t, 8> beyond;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Wide, word_0), offsetof(Wide, word_31), offsetof(Wide, word_32),
                        offsetof(Wide, word_63)});
  }
};

// Its size divides no power of two, so an array of them straddles any boundary.
struct Record {
  std::uint64_t before;
  Ptr<Node> node;
  std::uint64_t after;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Record, node)}); }
};

struct Tiny {
  std::array<char, 3> bytes;
};

using Bytes = Array<char>;
using Integers = Array<std::uint64_t>;
using Table = Array<Ptr<Node>>;
using AnyArray = Array<Ptr<void>>;  // Holds objects of any shape.
using Records = Array<Record>;

template <class... Shapes>
struct ShapeList {};
using AllShapes =
    ShapeList<Node, Bytes, Vertex, Table, AnyArray, Records, Integers, Wide, Tiny, Weak<Node>>;

}  // namespace tare::conformance::collectors
