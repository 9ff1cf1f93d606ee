package strew.internal.hadoop;

import org.apache.hadoop.conf.ReconfigurationException;

/**
 * Strew cannot start. The message names the cause and the fix.
 *
 * <p>The NameNode's reconfiguration thread catches only {@link ReconfigurationException}. Any other
 * throw would kill it, and block every later {@code dfsadmin -reconfig} until a restart.
 */
public final class SetupException extends ReconfigurationException {
  private static final long serialVersionUID = 1L;

  private final String message;

  /** A failure that Strew found by itself. */
  public SetupException(String message) {
    this.message = message;
  }

  /**
   * A failure with an exception behind it. That one is kept as suppressed, because {@code dfsadmin
   * -reconfig status} would print a cause's message in place of ours.
   */
  public SetupException(String message, Throwable reason) {
    this(message);
    addSuppressed(reason);
  }

  @Override
  public String getMessage() {
    return message;
  }
}
