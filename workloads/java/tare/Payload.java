package tare;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * What a splay tree's node carries: a binary tree of depth 5. The two children of each of its 32
 * leaves are ten integers, and a label that names the key.
 */
final class Payload {
  private static final int DEPTH = 5;
  private static final String PATTERN = "String for key ................ in leaf node";
  private static final int LAST_DIGIT = PATTERN.lastIndexOf('.');
  private static final int[] NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};

  private final Object left;
  private final Object right;

  private Payload(Object left, Object right) {
    this.left = left;
    this.right = right;
  }

  /** Returns space for a label, which the other methods overwrite. */
  static byte[] newScratch() {
    return PATTERN.getBytes(StandardCharsets.US_ASCII);
  }

  static Payload of(long key, byte[] scratch) {
    return make(labelOf(key, scratch), DEPTH);
  }

  boolean isOf(long key, byte[] scratch) {
    return matches(this, labelOf(key, scratch), DEPTH);
  }

  private static byte[] labelOf(long key, byte[] scratch) {
    for (int digit = 0; digit < 16; digit++) {
      int value = (int) (key >>> 4 * digit) & 15;
      scratch[LAST_DIGIT - digit] = (byte) "0123456789abcdef".charAt(value);
    }
    return scratch;
  }

  // Children are made before their parent.
  private static Payload make(byte[] label, int depth) {
    Object left = depth == 0 ? NUMBERS.clone() : make(label, depth - 1);
    Object right = depth == 0 ? label.clone() : make(label, depth - 1);
    return new Payload(left, right);
  }

  private static boolean matches(Object part, byte[] label, int depth) {
    if (!(part instanceof Payload)) {
      return false;
    }
    Payload payload = (Payload) part;
    if (depth == 0) {
      return Arrays.equals((int[]) payload.left, NUMBERS)
          && Arrays.equals((byte[]) payload.right, label);
    }
    return matches(payload.left, label, depth - 1) && matches(payload.right, label, depth - 1);
  }
}
