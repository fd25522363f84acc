package tare;

import java.nio.ByteBuffer;

/** What the ports ask of the C++ program that holds the JVM. */
final class Host {
  private Host() {}

  /** Returns one of the numbers that the host worked out from the parameters. */
  static long amount(String name) {
    return Long.parseUnsignedLong(System.getProperty("tare." + name));
  }

  /** Returns one worker's part of an amount. The first workers take the remainder. */
  static long share(String name, int worker) {
    long total = amount(name);
    long workers = amount("workers");
    return total / workers + (worker < total % workers ? 1 : 0);
  }

  /** Returns one of the port's buffers, which are outside the heap. */
  static native ByteBuffer buffer(int index);

  /** Reads the calling worker's stall clock. It records only in the timed region. */
  static native void tick();

  /** Waits until a request is due, if it has a schedule, and then ticks. */
  static native void awaitRequest(int number);

  /** Notes the latency of a request, if it has a schedule. */
  static native void answered(int number);
}
