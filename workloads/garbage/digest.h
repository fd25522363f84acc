#pragma once

#include <span>

#include "tare/heap.h"
#include "tare/workload.h"
#include "workloads/garbage/syntax.h"

namespace tare::garbage {

// The digest of a tree in the heap. Throws CheckFailure on meeting something that is not a node
// stamped `stamp`. No safepoint.
template <Collector C>
std::uint64_t digest_tree(Heap<C>& heap, Node* node, std::uint32_t stamp) {
  if (node == nullptr || node->stamp != stamp || node->kind < Kind::kNumber ||
      node->kind > Kind::kFile) {
    throw CheckFailure("a retained tree has lost a node, or holds one of another tree");
  }
  std::uint64_t contents = 0;
  const auto add = [&](std::span<const Ptr<Node>> children) {
    for (const Ptr<Node>& child : children) {
      contents = fold(contents, digest_tree(heap, heap.load(child), stamp));
    }
  };
  switch (node->kind) {
    case Kind::kNumber:
      break;
    case Kind::kName:
    case Kind::kString:
    case Kind::kComment: {
      Array<char>* text = heap.load(reinterpret_cast<Word*>(node)->text);
      if (text == nullptr || text->size > node->end - node->begin) {
        throw CheckFailure("a retained tree has lost a text");
      }
      contents = digest_text({elements(text), text->size});
      break;
    }
    case Kind::kReturn:
      add(reinterpret_cast<Branch<1>*>(node)->children);
      break;
    case Kind::kLet:
    case Kind::kWhile:
    case Kind::kBinary:
      add(reinterpret_cast<Branch<2>*>(node)->children);
      break;
    case Kind::kIf:
    case Kind::kFunction:
      add(reinterpret_cast<Branch<3>*>(node)->children);
      break;
    case Kind::kCall:
    case Kind::kBlock:
    case Kind::kFile: {
      auto* list = reinterpret_cast<List*>(node);
      Nodes* items = heap.load(list->items);
      if (items == nullptr || items->size > node->end - node->begin) {
        throw CheckFailure("a retained tree has lost a list");
      }
      if (node->kind == Kind::kCall) add({&list->head, 1});
      add({elements(items), items->size});
      break;
    }
  }
  return digest_node(contents, *node);
}

}  // namespace tare::garbage
