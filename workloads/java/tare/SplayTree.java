package tare;

/** Sleator and Tarjan's top-down splay tree. Keys are not negative. */
final class SplayTree {
  private Node root;

  /** A key and what it carries. */
  static final class Node {
    final long key;
    final Payload payload;
    private Node left;
    private Node right;

    Node(long key, Payload payload) {
      this.key = key;
      this.payload = payload;
    }
  }

  boolean contains(long key) {
    return splay(key) != null && root.key == key;
  }

  /** The key must be absent. */
  void insert(long key, Payload payload) {
    Node node = new Node(key, payload);
    Node top = splay(key);
    if (top != null && key > top.key) {
      node.left = top;
      node.right = top.right;
      top.right = null;
    } else if (top != null) {
      node.right = top;
      node.left = top.left;
      top.left = null;
    }
    root = node;
  }

  /** Returns false if the key is absent. */
  boolean remove(long key) {
    if (!contains(key)) {
      return false;
    }
    Node right = root.right;
    root = root.left;
    if (splay(key) == null) {
      root = right;
    } else {
      root.right = right;
    }
    return true;
  }

  /** Returns null if there is none. */
  Node greatestBelow(long key) {
    Node node = splay(key);
    if (node == null || node.key < key) {
      return node;
    }
    node = node.left;
    while (node != null && node.right != null) {
      node = node.right;
    }
    return node;
  }

  // Brings the key's node to the root, or else a neighbour, and returns the root. Each step towards
  // the key rotates first if the next would go the same way.
  private Node splay(long key) {
    Node node = root;
    if (node == null) {
      return null;
    }
    // The nodes passed on each side of the key. New ones hang from the inner side of the last.
    Node firstLess = null;
    Node lastLess = null;
    Node firstGreater = null;
    Node lastGreater = null;
    while (key != node.key) {
      if (key < node.key) {
        Node next = node.left;
        if (next != null && key < next.key) {
          node.left = next.right;
          next.right = node;
          node = next;
        }
        if (node.left == null) {
          break;
        }
        if (lastGreater == null) {
          firstGreater = node;
        } else {
          lastGreater.left = node;
        }
        lastGreater = node;
        node = node.left;
      } else {
        Node next = node.right;
        if (next != null && key > next.key) {
          node.right = next.left;
          next.left = node;
          node = next;
        }
        if (node.right == null) {
          break;
        }
        if (lastLess == null) {
          firstLess = node;
        } else {
          lastLess.right = node;
        }
        lastLess = node;
        node = node.right;
      }
    }
    if (lastLess != null) {
      lastLess.right = node.left;
      node.left = firstLess;
    }
    if (lastGreater != null) {
      lastGreater.left = node.right;
      node.right = firstGreater;
    }
    root = node;
    return node;
  }
}
