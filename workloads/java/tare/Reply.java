package tare;

/** A record in one piece, as it is on a socket. Each worker reuses its own. */
final class Reply {
  static final int FIELDS = 16;
  static final int WORDS_PER_FIELD = 6;
  static final int WORDS = FIELDS * WORDS_PER_FIELD;

  final long[] words = new long[WORDS];
  int key;

  /** 1 if the entry was cached. */
  int hit;
}
