package tare;

/** The port of workloads/splay: a tree of constant size whose nodes carry large payloads. */
final class Splay implements Port {
  private static final int CHANGES_PER_ITERATION = 80;
  private static final int REHEARSAL_NODES = 32;

  private final long seed = Host.amount("seed");

  @Override
  public Worker newWorker(int index) {
    Keys keys = new Keys(new SplitMix(seed, index), Host.share("nodes", index));
    long timedIterations = Host.share("timed_iterations", index);
    return new Worker() {
      private Keys rehearsal = new Keys(new SplitMix(seed, -1), REHEARSAL_NODES);

      @Override
      public void rehearse() {
        rehearsal.iterate(2);
      }

      @Override
      public void warmUp() {
        rehearsal = null;
        byte[] scratch = Payload.newScratch();
        for (long left = Host.share("spare_payloads", index); left > 0; left--) {
          Payload.of(left, scratch);
        }
        keys.iterate(Host.share("warm_iterations", index));
      }

      @Override
      public long work() {
        keys.iterate(timedIterations);
        return 0;
      }

      @Override
      public long verify() {
        return keys.verify();
      }
    };
  }

  /** A tree, and a ledger of what it should hold. */
  private static final class Keys {
    private final SplayTree tree = new SplayTree();
    private final byte[] scratch = Payload.newScratch();
    private final SplitMix numbers;
    private final long nodes;
    private long keySum;

    Keys(SplitMix numbers, long nodes) {
      this.numbers = numbers;
      this.nodes = nodes;
      for (long made = 0; made < nodes; made++) {
        insertNewKey();
      }
    }

    void iterate(long iterations) {
      for (long left = iterations * CHANGES_PER_ITERATION; left > 0; left--) {
        change();
        Host.tick();
      }
    }

    /** Checks the tree, and returns a checksum of its keys from the greatest down. */
    long verify() {
      long checksum = 0;
      long foundNodes = 0;
      long foundSum = 0;
      long key = Long.MAX_VALUE;
      for (var node = tree.greatestBelow(key); node != null; node = tree.greatestBelow(key)) {
        if (node.key >= key) {
          throw new CheckFailure("the tree's keys are out of order");
        }
        key = node.key;
        if (!node.payload.isOf(key, scratch)) {
          throw new CheckFailure("a node's payload has changed");
        }
        foundNodes++;
        foundSum += SplitMix.mix(key);
        checksum = SplitMix.fold(checksum, key);
      }
      if (foundNodes != nodes || foundSum != keySum) {
        throw new CheckFailure("the tree holds other keys than were left in it");
      }
      return checksum;
    }

    // Inserts a random key and removes the one below it.
    private void change() {
      long inserted = insertNewKey();
      SplayTree.Node below = tree.greatestBelow(inserted);
      long key = below == null ? inserted : below.key;
      if (!tree.remove(key)) {
        throw new CheckFailure("a key has gone from the tree");
      }
      keySum -= SplitMix.mix(key);
    }

    private long insertNewKey() {
      long key;
      do {
        key = numbers.next() >>> 1;
      } while (tree.contains(key));
      tree.insert(key, Payload.of(key, scratch));
      keySum += SplitMix.mix(key);
      return key;
    }
  }
}
