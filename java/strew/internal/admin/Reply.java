package strew.internal.admin;

import org.apache.hadoop.ipc.RefreshResponse;

/** What the command is told: a word, a tab and a text. The command's {@code Reply} reads it. */
final class Reply {
  /** The NameNode has never run Strew. */
  static final Reply ABSENT = new Reply("absent", "");

  private final String word;
  private final String text;

  private Reply(String word, String text) {
    this.word = word;
    this.text = text;
  }

  static Reply done(String result) {
    return new Reply("done", result);
  }

  static Reply running(String job, long blocksRead, long blocksToRead) {
    return new Reply("running", job + "\t" + blocksRead + "\t" + blocksToRead);
  }

  /** Asking again will not help. */
  static Reply refused(String cause) {
    return new Reply("refused", cause);
  }

  /** It may answer later. The cause goes on from the NameNode's name. */
  static Reply unavailable(String cause) {
    return new Reply("unavailable", cause);
  }

  static Reply unreachable(String cause) {
    return new Reply("unreachable", cause);
  }

  /**
   * Hadoop logs each response's message, and then names its sender. Until then this one gives only
   * its word, which keeps megabytes of JSON, and the names of users' files, out of the log.
   */
  RefreshResponse toResponse() {
    boolean succeeded = word.equals("done") || word.equals("running");
    return new RefreshResponse(succeeded ? 0 : 1, toString()) {
      @Override
      public String getMessage() {
        return getSenderName() == null ? word : super.getMessage();
      }
    };
  }

  @Override
  public String toString() {
    return word + "\t" + text;
  }
}
