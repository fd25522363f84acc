// Sleator and Tarjan's top-down splay tree, in the collected heap. Only insert is a safepoint.
#pragma once

#include <cstdint>

#include "workloads/splay/payload.h"

namespace tare::splay {

struct Node {
  std::uint64_t key;
  Ptr<Branch> payload;
  Ptr<Node> left;
  Ptr<Node> right;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Node, payload), offsetof(Node, left), offsetof(Node, right)});
  }
};

template <Collector C>
class Tree {
 public:
  explicit Tree(Heap<C>& heap) : heap_(heap), root_(heap) {}

  bool contains(std::uint64_t key) noexcept { return splay(key) != nullptr && root_->key == key; }

  // `key` must be absent.
  void insert(std::uint64_t key, Branch* payload) {
    const Root carried(heap_, payload);
    Node* node = make<Node>(heap_);
    node->key = key;
    heap_.store(node, node->payload, carried.get());
    if (Node* top = splay(key)) {
      const Side near = key > top->key ? &Node::left : &Node::right;
      const Side far = key > top->key ? &Node::right : &Node::left;
      link(node, near, top);
      link(node, far, child(top, far));
      link(top, far, nullptr);
    }
    root_.set(node);
  }

  // False if `key` is absent.
  bool remove(std::uint64_t key) noexcept {
    if (!contains(key)) return false;
    Node* right = child(root_.get(), &Node::right);
    root_.set(child(root_.get(), &Node::left));
    if (Node* greatest = splay(key)) {
      link(greatest, &Node::right, right);
    } else {
      root_.set(right);
    }
    return true;
  }

  // Null if there is none.
  Node* greatest_below(std::uint64_t key) noexcept {
    Node* node = splay(key);
    if (node == nullptr || node->key < key) return node;
    node = child(node, &Node::left);
    while (node != nullptr) {
      Node* right = child(node, &Node::right);
      if (right == nullptr) break;
      node = right;
    }
    return node;
  }

 private:
  using Side = Ptr<Node> Node::*;

  // The nodes that a splay has passed on one side of the key. New ones hang from the inner side of
  // `last`.
  struct Chain {
    Node* first = nullptr;
    Node* last = nullptr;
  };

  // Brings the key's node to the root, or else a neighbour. Returns the root.
  Node* splay(std::uint64_t key) noexcept {
    Node* node = root_.get();
    if (node == nullptr) return nullptr;
    Chain less;
    Chain greater;
    while (key != node->key) {
      const bool moved = key < node->key ? descend<&Node::left, &Node::right>(key, node, greater)
                                         : descend<&Node::right, &Node::left>(key, node, less);
      if (!moved) break;
    }
    if (less.last != nullptr) {
      link(less.last, &Node::right, child(node, &Node::left));
      link(node, &Node::left, less.first);
    }
    if (greater.last != nullptr) {
      link(greater.last, &Node::left, child(node, &Node::right));
      link(node, &Node::right, greater.first);
    }
    root_.set(node);
    return node;
  }

  // One step towards the key, rotating first if the next step would go the same way. False at the
  // end of the path.
  template <Side kToward, Side kAway>
  bool descend(std::uint64_t key, Node*& node, Chain& passed) noexcept {
    Node* next = child(node, kToward);
    if (next == nullptr) return false;
    if (kToward == &Node::left ? key < next->key : key > next->key) {
      link(node, kToward, child(next, kAway));
      link(next, kAway, node);
      node = next;
      next = child(node, kToward);
      if (next == nullptr) return false;
    }
    if (passed.last != nullptr) {
      link(passed.last, kToward, node);
    } else {
      passed.first = node;
    }
    passed.last = node;
    node = next;
    return true;
  }

  Node* child(Node* node, Side side) noexcept { return heap_.load(node->*side); }
  void link(Node* node, Side side, Node* to) noexcept { heap_.store(node, node->*side, to); }

  Heap<C>& heap_;
  Root<Node> root_;
};

}  // namespace tare::splay
