package tare;

import static tare.JsonValues.PIECE_BYTES;

import java.nio.ByteBuffer;

/**
 * Parses JSON that the host has found valid.
 *
 * <p>Finished values wait on a stack in the heap until their container closes. Only then is the
 * container made, at its exact size. The stack doubles as needed, and is garbage once the document
 * is parsed.
 */
final class JsonParser {
  private static final int MAX_DEPTH = 1000;
  private static final int FIRST_PENDING_SLOTS = 8;
  private static final int PIECE_SLOTS = PIECE_BYTES / 8;

  // For each open container: where its children start on the stack, and whether it is an object.
  private final int[] firstChild = new int[MAX_DEPTH + 1];
  private final boolean[] isObject = new boolean[MAX_DEPTH + 1];
  private final ByteBuffer unescaped;
  private ByteBuffer text;
  private Object[] pending; // As a local, the JIT could keep a small one out of the heap.
  private int at;
  private int steps;

  /** No document may be longer than mostBytes. */
  JsonParser(int mostBytes) {
    unescaped = ByteBuffer.allocateDirect(mostBytes);
  }

  Object parse(ByteBuffer document) {
    text = document;
    at = 0;
    pending = new Object[FIRST_PENDING_SLOTS];
    int size = 0;
    int depth = 0;
    do {
      byte first = skipToToken();
      if (++steps == JsonValues.STEPS_PER_PIECE) {
        steps = 0;
        Host.tick();
      }
      if (first == '[' || first == '{') {
        at++;
        depth++;
        firstChild[depth] = size;
        isObject[depth] = first == '{';
        continue;
      }
      if (size == pending.length) {
        pending = copy(pending, 0, size, new Object[2 * size]);
      }
      int children = size - firstChild[depth];
      Object made;
      if (first == ']' || first == '}') {
        at++;
        depth--;
        size -= children;
        made =
            children == 0 && first == '}'
                ? new JsonValues.Literal("{}")
                : copy(pending, size, children, new Object[children]);
      } else {
        made = readScalar(first, isObject[depth] && children % 2 == 0);
      }
      pending[size++] = made;
    } while (depth != 0);
    Object tree = pending[0];
    pending = null;
    return tree;
  }

  private static Object[] copy(Object[] from, int start, int count, Object[] to) {
    int done = 0;
    for (; count - done > PIECE_SLOTS; done += PIECE_SLOTS) {
      System.arraycopy(from, start + done, to, done, PIECE_SLOTS);
      Host.tick();
    }
    System.arraycopy(from, start + done, to, done, count - done);
    return to;
  }

  private static byte[] newText(byte kind, ByteBuffer from, int start, int length) {
    byte[] made = new byte[1 + length];
    made[0] = kind;
    int done = 0;
    for (; length - done > PIECE_BYTES; done += PIECE_BYTES) {
      from.get(start + done, made, 1 + done, PIECE_BYTES);
      Host.tick();
    }
    from.get(start + done, made, 1 + done, length - done);
    return made;
  }

  private byte skipToToken() {
    byte next = text.get(at);
    while (next <= ' ' || next == ',' || next == ':') {
      next = text.get(++at);
    }
    return next;
  }

  private Object readScalar(byte first, boolean isKey) {
    if (first == '"') {
      return readString(isKey ? JsonValues.KEY : JsonValues.STRING);
    }
    if (first <= '9') {
      return readNumber(first == '-');
    }
    String word = first == 'n' ? "null" : first == 't' ? "true" : "false";
    at += word.length();
    return new JsonValues.Literal(word);
  }

  // Returns 0 at the end of the document.
  private byte peek(int place) {
    return place < text.limit() ? text.get(place) : 0;
  }

  private Object readNumber(boolean negative) {
    int start = at;
    int firstDigit = negative ? start + 1 : start;
    int end = firstDigit;
    long magnitude = 0;
    byte next = peek(end);
    for (; next >= '0' && next <= '9'; next = peek(++end)) {
      magnitude = 10 * magnitude + (next - '0');
    }
    // Up to 19 digits can't wrap 64 bits, so the sign tells whether they fit. -0 is no integer.
    long value = negative ? -magnitude : magnitude;
    boolean isWhole = end - firstDigit <= 19 && negative == value < 0;
    while (next >= '0' && next <= '9' || next == '.' || (next | 0x20) == 'e' || isSign(next)) {
      isWhole = false;
      next = peek(++end);
    }
    at = end;
    return isWhole
        ? new JsonValues.Whole(value)
        : newText(JsonValues.NUMBER, text, start, end - start);
  }

  private static boolean isSign(byte letter) {
    return letter == '+' || letter == '-';
  }

  private byte[] readString(byte kind) {
    int start = at + 1;
    int end = start;
    for (byte next = text.get(end); next != '"'; next = text.get(end)) {
      if (next == '\\') {
        return readEscapedString(kind, start);
      }
      if ((++end - start) % PIECE_BYTES == 0) {
        Host.tick();
      }
    }
    at = end + 1;
    return newText(kind, text, start, end - start);
  }

  private byte[] readEscapedString(byte kind, int start) {
    unescaped.clear();
    at = start;
    int characters = 0;
    for (byte next = text.get(at++); next != '"'; next = text.get(at++)) {
      if (next == '\\') {
        readEscape();
      } else {
        unescaped.put(next);
      }
      if (++characters % PIECE_BYTES == 0) {
        Host.tick();
      }
    }
    return newText(kind, unescaped, 0, unescaped.position());
  }

  private void readEscape() {
    byte letter = text.get(at++);
    if (letter != 'u') {
      int index = JsonValues.ESCAPE_LETTERS.indexOf(letter);
      unescaped.put((byte) JsonValues.ESCAPE_MEANINGS.charAt(index));
      return;
    }
    char unit = readCodeUnit();
    int code = unit;
    if (Character.isHighSurrogate(unit)) {
      at += 2;
      code = Character.toCodePoint(unit, readCodeUnit());
    }
    // As UTF-8: a leading byte, and then six bits in each of the others.
    int others = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    unescaped.put((byte) (others == 0 ? code : 0xff80 >> others | code >> 6 * others));
    while (others-- > 0) {
      unescaped.put((byte) (0x80 | code >> 6 * others & 0x3f));
    }
  }

  private char readCodeUnit() {
    int unit = 0;
    for (int digit = 0; digit < 4; digit++) {
      unit = unit << 4 | Character.digit(text.get(at++), 16);
    }
    return (char) unit;
  }
}
