// Complete binary trees. One of depth 0 is a single node.
#pragma once

#include <cstdint>

#include "tare/roots.h"
#include "workloads/support/stalls.h"

namespace tare::trees {

struct Node {
  Ptr<Node> left;
  Ptr<Node> right;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Node, left), offsetof(Node, right)});
  }
};

// The clock is read after building, or counting, each subtree of these depths.
inline constexpr unsigned kBuiltPieceDepth = 7;
inline constexpr unsigned kCountedPieceDepth = 9;

constexpr std::uint64_t nodes_at(unsigned depth) noexcept {
  return (std::uint64_t{2} << depth) - 1;
}

// Children are made before their parent.
template <Collector C>
Node* build(Heap<C>& heap, StallClock& clock, unsigned depth) {
  if (depth == 0) return make<Node>(heap);
  const Root left(heap, build(heap, clock, depth - 1));
  const Root right(heap, build(heap, clock, depth - 1));
  Node* node = make<Node>(heap);
  heap.store(node, node->left, left.get());
  heap.store(node, node->right, right.get());
  if (depth == kBuiltPieceDepth) clock.tick();
  return node;
}

// Counts a tree's nodes, with no safepoint. The count is less than nodes_at(depth) unless the tree
// is complete to exactly `depth`.
template <Collector C>
std::uint64_t count_piece(Heap<C>& heap, Node* node, unsigned depth) noexcept {
  if (node == nullptr) return 0;
  Node* left = heap.load(node->left);
  Node* right = heap.load(node->right);
  if (depth == 0) return left == nullptr && right == nullptr ? 1 : 0;
  const std::uint64_t on_left = count_piece(heap, left, depth - 1);
  return 1 + on_left + count_piece(heap, right, depth - 1);
}

// Like count_piece, with a safepoint after each piece.
template <Collector C>
std::uint64_t count(Heap<C>& heap, StallClock& clock, Node* top, unsigned depth) noexcept {
  if (top == nullptr || depth <= kCountedPieceDepth) {
    const std::uint64_t nodes = count_piece(heap, top, depth);
    heap.safepoint();
    clock.tick();
    return nodes;
  }
  const Root node(heap, top);
  const std::uint64_t on_left = count(heap, clock, heap.load(node->left), depth - 1);
  return 1 + on_left + count(heap, clock, heap.load(node->right), depth - 1);
}

}  // namespace tare::trees
