package tare;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * Carries the objects' bytes over a socket. A request and a response are still each made in the
 * heap once, and pass through the fields of Connection.
 */
final class TcpConnection extends Connection {
  private static final int REQUEST_BYTES = 2 * Integer.BYTES;
  private static final int REPLY_BYTES = 2 * Integer.BYTES + Reply.WORDS * Long.BYTES;

  private final ByteBuffer buffer;
  private final SocketChannel clientEnd;
  private final SocketChannel serverEnd;

  /** One worker's connections may share a buffer. */
  TcpConnection(ServerSocketChannel listener, ByteBuffer buffer) throws IOException {
    this.buffer = buffer;
    clientEnd = SocketChannel.open(listener.getLocalAddress());
    SocketChannel accepted = listener.accept();
    while (!accepted.getRemoteAddress().equals(clientEnd.getLocalAddress())) {
      accepted.close(); // Another program has connected.
      accepted = listener.accept();
    }
    serverEnd = accepted;
    clientEnd.setOption(StandardSocketOptions.TCP_NODELAY, true);
    serverEnd.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  static ByteBuffer newBuffer() {
    return ByteBuffer.allocateDirect(REPLY_BYTES).order(ByteOrder.nativeOrder());
  }

  @Override
  void sendRequest(int number, int key) throws IOException {
    buffer.clear().putInt(number).putInt(key);
    write(clientEnd);
  }

  @Override
  Request receiveRequest() throws IOException {
    read(serverEnd, REQUEST_BYTES);
    super.sendRequest(buffer.getInt(), buffer.getInt());
    return super.receiveRequest();
  }

  @Override
  void sendResponse(Entry entry, Reply scratch) throws IOException {
    super.sendResponse(entry, scratch);
    super.receiveResponse(scratch);
    buffer.clear().putInt(scratch.key).putInt(scratch.hit);
    for (long word : scratch.words) {
      buffer.putLong(word);
    }
    write(serverEnd);
  }

  @Override
  void receiveResponse(Reply into) throws IOException {
    read(clientEnd, REPLY_BYTES);
    into.key = buffer.getInt();
    into.hit = buffer.getInt();
    for (int index = 0; index < Reply.WORDS; index++) {
      into.words[index] = buffer.getLong();
    }
  }

  // The end that closes first keeps its port for a minute, and the handlers share theirs.
  @Override
  void hangUp() throws IOException {
    serverEnd.close();
    clientEnd.close();
  }

  private void write(SocketChannel end) throws IOException {
    buffer.flip();
    while (buffer.hasRemaining()) {
      end.write(buffer);
    }
  }

  private void read(SocketChannel end, int bytes) throws IOException {
    buffer.clear().limit(bytes);
    while (buffer.hasRemaining()) {
      if (end.read(buffer) < 0) {
        throw new CheckFailure("a connection closed before its last request was answered");
      }
    }
    buffer.flip();
  }
}
