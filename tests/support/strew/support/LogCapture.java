package strew.support;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Records what this JVM logs, at INFO and above, until closed. */
public final class LogCapture extends AppenderSkeleton implements AutoCloseable {
  private final Level before = Logger.getRootLogger().getLevel();
  private final List<LoggingEvent> events = new ArrayList<>();

  /** Starts recording. */
  public LogCapture() {
    Logger.getRootLogger().addAppender(this);
    if (before.isGreaterOrEqual(Level.INFO)) {
      Logger.getRootLogger().setLevel(Level.INFO);
    }
  }

  /** The messages that contain the text. */
  public List<String> messages(String text) {
    return find(Level.ALL, text);
  }

  /** The warnings and errors that contain the text. */
  public List<String> warnings(String text) {
    return find(Level.WARN, text);
  }

  /** The errors that contain the text. */
  public List<String> errors(String text) {
    return find(Level.ERROR, text);
  }

  private synchronized List<String> find(Level least, String text) {
    return events.stream()
        .filter(event -> event.getLevel().isGreaterOrEqual(least))
        .map(event -> String.valueOf(event.getRenderedMessage()))
        .filter(message -> message.contains(text))
        .collect(toList());
  }

  @Override
  protected synchronized void append(LoggingEvent event) {
    events.add(event);
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      Logger.getRootLogger().removeAppender(this);
      Logger.getRootLogger().setLevel(before);
    }
  }
}
