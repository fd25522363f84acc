package tare;

/** The workload's output is wrong, so the cell gets no score. */
final class CheckFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  CheckFailure(String cause) {
    super(cause);
  }
}
