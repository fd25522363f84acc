package tare;

/** An entry of the server's cache, or a response: the Record of workloads/server/records.h. */
final class Entry {
  final int key;
  private final int hit;
  private final Field fields;

  private Entry(Field fields, int key, int hit) {
    this.fields = fields;
    this.key = key;
    this.hit = hit;
  }

  private static final class Field {
    private final Field next;
    private final Text text;

    Field(Field next, Text text) {
      this.next = next;
      this.text = text;
    }
  }

  /** A long[6] would take a word more, for its length. */
  private static final class Text {
    private final long first;
    private final long second;
    private final long third;
    private final long fourth;
    private final long fifth;
    private final long sixth;

    Text(long[] words, int at) {
      first = words[at];
      second = words[at + 1];
      third = words[at + 2];
      fourth = words[at + 3];
      fifth = words[at + 4];
      sixth = words[at + 5];
    }

    void copyTo(long[] words, int at) {
      words[at] = first;
      words[at + 1] = second;
      words[at + 2] = third;
      words[at + 3] = fourth;
      words[at + 4] = fifth;
      words[at + 5] = sixth;
    }
  }

  /** Allocates the fields from last to first, each after its text, and then the entry. */
  static Entry of(Reply content) {
    Field fields = null;
    for (int index = Reply.FIELDS - 1; index >= 0; index--) {
      Text text = new Text(content.words, index * Reply.WORDS_PER_FIELD);
      fields = new Field(fields, text);
    }
    return new Entry(fields, content.key, content.hit);
  }

  void flatten(Reply into) {
    into.key = key;
    into.hit = hit;
    Field field = fields;
    for (int index = 0; index < Reply.FIELDS; index++) {
      field.text.copyTo(into.words, index * Reply.WORDS_PER_FIELD);
      field = field.next;
    }
  }
}
