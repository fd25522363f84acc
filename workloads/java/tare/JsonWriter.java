package tare;

import static tare.JsonValues.PIECE_BYTES;

import java.nio.ByteBuffer;

/** Writes a tree with no whitespace and the shortest escapes, so that a document never grows. */
final class JsonWriter {
  private final ByteBuffer out;
  private final byte[] digits = new byte[20];
  private int at;
  private int steps;

  JsonWriter(ByteBuffer out) {
    this.out = out;
  }

  /** Returns the buffer, with its limit at the end of the text. */
  ByteBuffer write(Object tree) {
    out.clear();
    at = 0;
    putValue(tree);
    return out.limit(at);
  }

  private void put(int character) {
    out.put(at++, (byte) character);
  }

  private void putValue(Object value) {
    if (++steps == JsonValues.STEPS_PER_PIECE) {
      steps = 0;
      Host.tick();
    }
    if (value instanceof byte[]) {
      putText((byte[]) value);
    } else if (value instanceof JsonValues.Whole) {
      putWhole(((JsonValues.Whole) value).value);
    } else if (value instanceof Object[]) {
      putContainer((Object[]) value);
    } else {
      String word = ((JsonValues.Literal) value).text;
      for (int index = 0; index < word.length(); index++) {
        put(word.charAt(index));
      }
    }
  }

  private void putContainer(Object[] children) {
    Object first = children.length == 0 ? null : children[0];
    boolean isObject = first instanceof byte[] && ((byte[]) first)[0] == JsonValues.KEY;
    put(isObject ? '{' : '[');
    for (int index = 0; index < children.length; index++) {
      if (index != 0) {
        put(isObject && index % 2 == 1 ? ':' : ',');
      }
      putValue(children[index]);
    }
    put(isObject ? '}' : ']');
  }

  private void putWhole(long value) {
    if (value < 0) {
      put('-');
    }
    int first = digits.length;
    // The least long has no positive counterpart, so the digits come from the negative.
    long rest = value < 0 ? value : -value;
    do {
      digits[--first] = (byte) ('0' - rest % 10);
      rest /= 10;
    } while (rest != 0);
    putBytes(digits, first, digits.length);
  }

  private void putText(byte[] text) {
    boolean isQuoted = text[0] != JsonValues.NUMBER;
    if (isQuoted) {
      put('"');
    }
    int start = 1;
    for (; text.length - start > PIECE_BYTES; start += PIECE_BYTES) {
      putEscaped(text, start, start + PIECE_BYTES);
      Host.tick();
    }
    putEscaped(text, start, text.length);
    if (isQuoted) {
      put('"');
    }
  }

  private void putEscaped(byte[] text, int start, int end) {
    int written = start;
    for (int index = start; index < end; index++) {
      int character = text[index] & 0xff;
      if (character < ' ' || character == '"' || character == '\\') {
        putBytes(text, written, index);
        written = index + 1;
        putEscape(character);
      }
    }
    putBytes(text, written, end);
  }

  private void putEscape(int character) {
    put('\\');
    int index = JsonValues.ESCAPE_MEANINGS.indexOf(character);
    if (index >= 0) {
      put(JsonValues.ESCAPE_LETTERS.charAt(index));
      return;
    }
    put('u');
    for (int shift = 12; shift >= 0; shift -= 4) {
      put(Character.forDigit(character >> shift & 15, 16));
    }
  }

  private void putBytes(byte[] bytes, int start, int end) {
    out.put(at, bytes, start, end - start);
    at += end - start;
  }
}
