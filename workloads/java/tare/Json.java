package tare;

import java.nio.ByteBuffer;

/**
 * The port of workloads/json: it parses a document and writes it back, again and again, and each
 * new tree replaces the oldest of those retained.
 *
 * <p>The first text is written to the host's second buffer, where the host checks it against the
 * input. Every later text must equal it.
 */
final class Json implements Port {
  private final ByteBuffer input = Host.buffer(0);
  private final ByteBuffer expected =
      new JsonWriter(Host.buffer(1)).write(new JsonParser(input.limit()).parse(input));

  @Override
  public Worker newWorker(int index) {
    return new RoundTrips(index);
  }

  // ByteBuffer.mismatch would need two slices, and so two objects, for each piece.
  private boolean isExpected(ByteBuffer written) {
    int length = expected.limit();
    if (written.limit() != length) {
      return false;
    }
    long differences = 0;
    int at = 0;
    while (length - at >= Long.BYTES) {
      int end = Math.min(at + JsonValues.PIECE_BYTES, length - length % Long.BYTES);
      for (; at < end; at += Long.BYTES) {
        differences |= written.getLong(at) ^ expected.getLong(at);
      }
      Host.tick();
    }
    for (; at < length; at++) {
      differences |= written.get(at) ^ expected.get(at);
    }
    return differences == 0;
  }

  private final class RoundTrips implements Worker {
    private final JsonParser parser = new JsonParser(input.limit());
    private final JsonWriter writer = new JsonWriter(ByteBuffer.allocateDirect(expected.limit()));
    private final Object[] retained;
    private final long passes;

    RoundTrips(int index) {
      retained = new Object[(int) Host.share("retained", index)];
      passes = Host.share("passes", index);
    }

    @Override
    public void rehearse() {
      runPasses(1);
    }

    // Parses the text without whitespace, as the twin does.
    @Override
    public void warmUp() {
      long turns = Host.amount("fills") * retained.length;
      for (long turn = 0; turn < turns; turn++) {
        parseInto(turn, expected);
      }
    }

    @Override
    public long work() {
      runPasses(passes);
      return 0;
    }

    /** Returns the length of the first text. */
    @Override
    public long verify() {
      for (Object tree : retained) {
        writeBack(tree);
      }
      return expected.limit();
    }

    private void runPasses(long count) {
      for (long pass = 0; pass < count; pass++) {
        writeBack(parseInto(pass, input));
      }
    }

    private Object parseInto(long turn, ByteBuffer text) {
      Object tree = parser.parse(text);
      if (retained.length != 0) {
        retained[(int) (turn % retained.length)] = tree;
      }
      return tree;
    }

    private void writeBack(Object tree) {
      if (!isExpected(writer.write(tree))) {
        throw new CheckFailure("json: a tree in the heap differs from the input");
      }
    }
  }
}
