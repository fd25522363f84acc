package tare;

import java.io.IOException;

/** A workload. Its constructor takes no argument, and builds what the workers share. */
interface Port {
  /** Builds a worker's part of the live data, on that worker's thread. */
  Worker newWorker(int index) throws IOException;

  /** One thread's work. The methods are called in this order. */
  interface Worker {
    /**
     * Does a few milliseconds of work for the JIT to compile, with the methods that the timed
     * region uses. However often it is called, it changes nothing that is checked.
     */
    void rehearse() throws IOException;

    /** Does the twin's warm-up. */
    void warmUp() throws IOException;

    /** Does the timed work, and returns a count for the host's half of the port. */
    long work() throws IOException;

    /** Checks the live data, and returns the worker's checksum. */
    long verify() throws IOException;
  }
}
