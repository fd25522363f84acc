package tare;

/**
 * The forms of a parsed document. Every value and every key is one object, as in
 * workloads/json/values.h.
 *
 * <ul>
 *   <li>A string, a key, or a number that is no Whole is a byte[]: its kind, then its text.
 *   <li>An array is an Object[] of its values, and an object one of its keys and values in turn. So
 *       the first element tells them apart, and an empty object must be a Literal.
 * </ul>
 */
final class JsonValues {
  static final byte NUMBER = 0;
  static final byte STRING = 1;
  static final byte KEY = 2;

  /** Long strings and arrays are handled in pieces of this size, with a tick after each. */
  static final int PIECE_BYTES = 4096;

  /** Tokens parsed or values written between two ticks. */
  static final int STEPS_PER_PIECE = 128;

  /** The letters that may follow a backslash, and the characters that they stand for. */
  static final String ESCAPE_LETTERS = "\"\\/bfnrt";

  static final String ESCAPE_MEANINGS = "\"\\/\b\f\n\r\t";

  private JsonValues() {}

  /** One of null, false, true and {}. */
  static final class Literal {
    final String text;

    Literal(String text) {
      this.text = text;
    }
  }

  /** Unlike java.lang.Long, it is never shared. */
  static final class Whole {
    final long value;

    Whole(long value) {
      this.value = value;
    }
  }
}
