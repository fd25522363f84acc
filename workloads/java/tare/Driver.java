package tare;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** The host's entry points. Each takes a worker's index, and is called on that worker's thread. */
final class Driver {
  // The rehearsal ends once the JIT has finished nothing for this long, or else at the limit.
  private static final long QUIET_NS = 200_000_000L;
  private static final long LONGEST_REHEARSAL_NS = 5_000_000_000L;

  private static final CompilationMXBean JIT = ManagementFactory.getCompilationMXBean();
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Port.Worker[] WORKERS = new Port.Worker[(int) Host.amount("workers")];

  private static Port port;

  private Driver() {}

  /** Does all that comes before the timed region. */
  static long prepare(int index) throws IOException, ReflectiveOperationException {
    Port.Worker worker = port().newWorker(index);
    WORKERS[index] = worker;
    rehearse(worker);
    worker.warmUp();
    return 0;
  }

  static long work(int index) throws IOException {
    return WORKERS[index].work();
  }

  static long verify(int index) throws IOException {
    return WORKERS[index].verify();
  }

  static long allocatedBytes(int index) {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  private static synchronized Port port() throws ReflectiveOperationException {
    if (port == null) {
      Class<?> named = Class.forName(System.getProperty("tare.port"));
      port = (Port) named.getDeclaredConstructor().newInstance();
    }
    return port;
  }

  private static void rehearse(Port.Worker worker) throws IOException {
    long startNs = System.nanoTime();
    long nowNs = startNs;
    long quietSinceNs = startNs;
    long compilingMs = -1;
    while (nowNs - quietSinceNs < QUIET_NS && nowNs - startNs < LONGEST_REHEARSAL_NS) {
      worker.rehearse();
      nowNs = System.nanoTime();
      long totalMs = JIT == null ? 0 : JIT.getTotalCompilationTime();
      // The loop itself, and the odd library method, take the JIT a millisecond now and then.
      if (compilingMs < 0 || totalMs > compilingMs + 2) {
        compilingMs = totalMs;
        quietSinceNs = nowNs;
      }
    }
  }
}
