package tare;

/** Gives the same numbers as runtime/base/random.h. */
final class SplitMix {
  private static final long GOLDEN = 0x9e3779b97f4a7c15L;

  private long state;

  /** Starts one of a seed's independent streams. */
  SplitMix(long seed, long stream) {
    restart(seed, stream);
  }

  static long mix(long value) {
    long first = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
    long second = (first ^ first >>> 27) * 0x94d049bb133111ebL;
    return second ^ second >>> 31;
  }

  /** Adds a value to a checksum that depends on order. */
  static long fold(long checksum, long value) {
    long product = (checksum ^ value) * GOLDEN + 1;
    return product ^ product >>> 32;
  }

  /** Moves to the start of another stream, which spares the heap an object. */
  void restart(long seed, long stream) {
    state = mix(seed) + mix(~stream);
  }

  long next() {
    state += GOLDEN;
    return mix(state);
  }

  /** Returns a number in [0, bound). */
  int below(int bound) {
    return (int) ((next() >>> 32) * bound >>> 32);
  }
}
