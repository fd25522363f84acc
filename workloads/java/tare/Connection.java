package tare;

import java.io.IOException;

/**
 * Joins a client to its handler, and carries the heap objects themselves. They pass through its
 * fields, so the JIT can't keep them out of the heap.
 */
class Connection {
  /** Of the replies so far. */
  long checksum;

  private Request request;
  private Entry response;

  /** The number is unsigned. */
  static final class Request {
    final int number;
    final int key;

    Request(int number, int key) {
      this.number = number;
      this.key = key;
    }
  }

  void sendRequest(int number, int key) throws IOException {
    request = new Request(number, key);
  }

  Request receiveRequest() throws IOException {
    return request;
  }

  void sendResponse(Entry entry, Reply scratch) throws IOException {
    response = entry;
  }

  void receiveResponse(Reply into) throws IOException {
    response.flatten(into);
  }

  /** Drops the exchange's objects, so that they die young. */
  final void forget() {
    request = null;
    response = null;
  }

  void hangUp() throws IOException {}
}
