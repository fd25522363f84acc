package tare;

/** The port of workloads/trees: short-lived binary trees beside a long-lived set. */
final class Trees implements Port {
  // The clock is read after building, or counting, each subtree of these depths.
  private static final int BUILT_PIECE_DEPTH = 7;
  private static final int COUNTED_PIECE_DEPTH = 9;
  private static final int LEAST_DEPTH = COUNTED_PIECE_DEPTH;

  private final long seed = Host.amount("seed");
  private final int fullDepth = (int) Host.amount("depth");

  /** A node of a complete binary tree. A tree of depth 0 is a single node. */
  private static final class Node {
    private Node left;
    private Node right;

    Node(Node left, Node right) {
      this.left = left;
      this.right = right;
    }
  }

  @Override
  public Worker newWorker(int index) {
    return new Grower(index);
  }

  // Children are made before their parent.
  private static Node build(int depth) {
    if (depth == BUILT_PIECE_DEPTH) {
      Node piece = buildPiece(depth);
      Host.tick();
      return piece;
    }
    Node left = build(depth - 1);
    Node right = build(depth - 1);
    return new Node(left, right);
  }

  private static Node buildPiece(int depth) {
    if (depth == 0) {
      return new Node(null, null);
    }
    Node left = buildPiece(depth - 1);
    Node right = buildPiece(depth - 1);
    return new Node(left, right);
  }

  private static long count(Node node, int depth) {
    if (node == null || depth <= COUNTED_PIECE_DEPTH) {
      long nodes = countPiece(node, depth);
      Host.tick();
      return nodes;
    }
    return 1 + count(node.left, depth - 1) + count(node.right, depth - 1);
  }

  private static int countPiece(Node node, int depth) {
    if (node == null) {
      return 0;
    }
    if (depth == 0) {
      return node.left == null && node.right == null ? 1 : 0;
    }
    return 1 + countPiece(node.left, depth - 1) + countPiece(node.right, depth - 1);
  }

  /** Counts a tree's nodes, and fails unless it is complete to exactly that depth. */
  private static long countComplete(Node tree, int depth) {
    long nodes = count(tree, depth);
    if (nodes != (2L << depth) - 1) {
      throw new CheckFailure("a tree of depth " + depth + " has " + nodes + " sound nodes");
    }
    return nodes;
  }

  private final class Grower implements Worker {
    private final Node[] kept;
    private final SplitMix rehearsalNumbers = new SplitMix(seed, -1);
    private final SplitMix warmNumbers;
    private final SplitMix timedNumbers;
    private final long warmBatches;
    private final long timedBatches;
    private long trees;
    private long checksum;

    Grower(int index) {
      warmNumbers = new SplitMix(seed, 2L * index);
      timedNumbers = new SplitMix(seed, 2L * index + 1);
      warmBatches = Host.share("warm_batches", index);
      timedBatches = Host.share("timed_batches", index);
      kept = new Node[(int) Host.share("retained", index)];
      for (int slot = 0; slot < kept.length; slot++) {
        kept[slot] = build(fullDepth);
      }
    }

    @Override
    public void rehearse() {
      runBatches(rehearsalNumbers, 2);
    }

    @Override
    public void warmUp() {
      runBatches(warmNumbers, warmBatches);
    }

    /** Returns the number of trees. */
    @Override
    public long work() {
      runBatches(timedNumbers, timedBatches);
      return trees;
    }

    @Override
    public long verify() {
      for (Node tree : kept) {
        countComplete(tree, fullDepth);
      }
      return checksum;
    }

    // Each batch draws a depth, and makes one tree of the full depth, or two of one less, etc.
    private void runBatches(SplitMix numbers, long batches) {
      trees = 0;
      checksum = 0;
      for (long batch = 0; batch < batches; batch++) {
        int depth = LEAST_DEPTH + numbers.below(fullDepth - LEAST_DEPTH + 1);
        for (int left = 1 << (fullDepth - depth); left > 0; left--) {
          checksum = SplitMix.fold(checksum, countComplete(build(depth), depth));
          trees++;
        }
      }
    }
  }
}
