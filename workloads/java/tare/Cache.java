package tare;

/**
 * The server's cache, and who asks it what, as in workloads/server/plan.h. Keys s and s + slots
 * compete for slot s. Workers share the cache but not a slot, so it has no lock.
 *
 * <p>Every method overwrites the SplitMix and the Reply that it takes for scratch space.
 */
final class Cache {
  // The random streams below this one are the requests'.
  private static final long FIRST_KEY_STREAM = 1L << 32;

  private final long seed = Host.amount("seed");
  private final Entry[] table;

  Cache(int slots) {
    table = new Entry[slots];
    SplitMix numbers = new SplitMix(0, 0);
    Reply scratch = new Reply();
    for (int slot = 0; slot < slots; slot++) {
      insert(slot, numbers, scratch);
    }
  }

  /** Returns the key that a request asks for, from among the slots of its connection. */
  int keyOf(long number, int connection, int connections, SplitMix numbers) {
    int ownSlots = (table.length - connection + connections - 1) / connections;
    numbers.restart(seed, number);
    int slot = connection + numbers.below(ownSlots) * connections;
    return slot + numbers.below(2) * table.length;
  }

  /**
   * Makes the response: a copy of the key's entry, with the request's number added to each word. On
   * a miss it first makes the entry, which evicts the slot's other key.
   */
  Entry respond(long number, int key, SplitMix numbers, Reply scratch) {
    Entry entry = table[slotOf(key)];
    int hit = 1;
    if (entry.key != key) {
      entry = insert(key, numbers, scratch);
      hit = 0;
    }
    entry.flatten(scratch);
    for (int index = 0; index < Reply.WORDS; index++) {
      scratch.words[index] += number;
    }
    scratch.hit = hit;
    return Entry.of(scratch);
  }

  /** Fails unless the answer's words are the entry's, each plus the request's number. */
  void check(long number, int key, Reply answer, SplitMix numbers) {
    long first = firstWord(key, numbers) + number;
    long differences = answer.key ^ key;
    for (int index = 0; index < Reply.WORDS; index++) {
      differences |= answer.words[index] ^ (first + index);
    }
    if (differences != 0) {
      throw new CheckFailure("the value given for key " + key + " is wrong");
    }
  }

  /** Fails unless every entry is whole and in its key's slot. */
  void verify(SplitMix numbers, Reply scratch) {
    for (int slot = 0; slot < table.length; slot++) {
      table[slot].flatten(scratch);
      check(0, scratch.key == slot ? slot : slot + table.length, scratch, numbers);
    }
  }

  private int slotOf(int key) {
    return key < table.length ? key : key - table.length;
  }

  private long firstWord(int key, SplitMix numbers) {
    numbers.restart(seed, FIRST_KEY_STREAM + key);
    return numbers.next();
  }

  private Entry insert(int key, SplitMix numbers, Reply scratch) {
    long first = firstWord(key, numbers);
    for (int index = 0; index < Reply.WORDS; index++) {
      scratch.words[index] = first + index;
    }
    scratch.key = key;
    Entry entry = Entry.of(scratch);
    table[slotOf(key)] = entry;
    return entry;
  }
}
