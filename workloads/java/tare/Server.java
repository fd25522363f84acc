package tare;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;

/**
 * The port of workloads/server: requests arrive on a schedule, and are answered from a cache.
 *
 * <p>Each worker is an event loop that owns a share of the connections. It takes their requests in
 * order of arrival, and plays the client and then the handler. This is the design with the least
 * latency. Virtual threads would add a hand-over from the timer's thread to each request, would
 * keep thousands of stacks in the heap, and need Java 21. So Java pays for no scheduler, and for no
 * poll of its sockets, whereas the twins do. A request that is held up is still charged from when
 * it was due.
 */
final class Server implements Port {
  private static final int REHEARSAL_CONNECTIONS = 4;
  private static final int REHEARSAL_SLOTS = 64;
  private static final int REHEARSAL_REQUESTS = 200;

  private final int workers = (int) Host.amount("workers");
  private final int connections = (int) Host.amount("connections");
  private final long warmUpRequests = Host.amount("warm_up_requests");
  private final long requests = warmUpRequests + Host.amount("timed_requests");
  private final Cache cache = new Cache((int) Host.amount("slots"));

  @Override
  public Worker newWorker(int index) throws IOException {
    Loop loop = new Loop(cache, connections, index, workers);
    return new Worker() {
      private Loop rehearsal = new Loop(new Cache(REHEARSAL_SLOTS), REHEARSAL_CONNECTIONS, 0, 1);
      private long rehearsed;

      @Override
      public void rehearse() throws IOException {
        // Like the real phases, it starts and ends part of the way through the connections.
        long first = rehearsed;
        rehearsed += REHEARSAL_REQUESTS + 1;
        rehearsal.serve(first, rehearsed);
      }

      @Override
      public void warmUp() throws IOException {
        rehearsal.hangUp();
        rehearsal = null;
        loop.serve(0, warmUpRequests);
      }

      /** Returns the number of misses. */
      @Override
      public long work() throws IOException {
        return loop.serve(warmUpRequests, requests);
      }

      @Override
      public long verify() throws IOException {
        if (index == 0) {
          cache.verify(new SplitMix(0, 0), new Reply());
        }
        return loop.hangUp();
      }
    };
  }

  /** Owns the connections first, first + stride and so on, out of all of them. */
  private static final class Loop {
    private final SplitMix numbers = new SplitMix(0, 0);
    private final Reply scratch = new Reply();
    private final Reply answer = new Reply();
    private final Cache cache;
    private final int all;
    private final int first;
    private final int stride;
    private final Connection[] own;

    Loop(Cache cache, int all, int first, int stride) throws IOException {
      this.cache = cache;
      this.all = all;
      this.first = first;
      this.stride = stride;
      own = new Connection[(all - first + stride - 1) / stride];
      if (Host.amount("over_tcp") == 0) {
        for (int place = 0; place < own.length; place++) {
          own[place] = new Connection();
        }
        return;
      }
      try (ServerSocketChannel listener = ServerSocketChannel.open()) {
        listener.bind(new InetSocketAddress("127.0.0.1", 0));
        ByteBuffer buffer = TcpConnection.newBuffer();
        for (int place = 0; place < own.length; place++) {
          own[place] = new TcpConnection(listener, buffer);
        }
      }
    }

    /** Serves its own among the requests [start, end), and returns how many of them missed. */
    long serve(long start, long end) throws IOException {
      long misses = 0;
      // Request n goes over connection n modulo their number.
      for (long round = start - start % all; round < end; round += all) {
        for (int place = 0; place < own.length; place++) {
          int index = first + place * stride;
          long number = round + index;
          if (number >= start && number < end) {
            misses += 1 - exchange(own[place], index, number);
          }
        }
      }
      return misses;
    }

    /** Returns the sum of the connections' checksums. */
    long hangUp() throws IOException {
      long checksum = 0;
      for (Connection connection : own) {
        connection.hangUp();
        checksum += connection.checksum;
      }
      return checksum;
    }

    // Returns 1 for a hit.
    private int exchange(Connection connection, int index, long number) throws IOException {
      Host.awaitRequest((int) number);
      int key = cache.keyOf(number, index, all, numbers);
      connection.sendRequest((int) number, key);
      handle(connection);
      connection.receiveResponse(answer);
      Host.answered((int) number);
      connection.forget();
      cache.check(number, key, answer, numbers);
      long checksum = SplitMix.fold(SplitMix.fold(connection.checksum, key), answer.hit);
      connection.checksum = SplitMix.fold(checksum, answer.words[0]);
      return answer.hit;
    }

    private void handle(Connection connection) throws IOException {
      Connection.Request request = connection.receiveRequest();
      Host.tick();
      long number = Integer.toUnsignedLong(request.number);
      Entry response = cache.respond(number, request.key, numbers, scratch);
      Host.tick();
      connection.sendResponse(response, scratch);
    }
  }
}
