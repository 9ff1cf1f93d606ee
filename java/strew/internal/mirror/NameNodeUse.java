package strew.internal.mirror;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import strew.internal.hadoop.BlockMap;

/**
 * Ties a mirror to the NameNode policies that it was built for. Hadoop builds two policies and only
 * then installs both, so theirs may never come into force, and is replaced at the next {@code
 * -reconfig}.
 */
final class NameNodeUse {
  private final Object firstPolicy;

  /** Null if the policy was not built by a real NameNode. It then counts as in force. */
  private final BlockMap blockMap;

  private final PolicyClasses classes;
  private final SetupWarnings warnings = new SetupWarnings();

  /** The configuration that the first policy was built from, until the second has joined. */
  private Configuration builtFrom;

  /** What changed for this mirror, to log when it comes into force. Null once that is done. */
  private List<ConfigChange> unannounced = new ArrayList<>();

  /** {@code before} is the use that this one replaces, or null. */
  NameNodeUse(
      Object policy,
      BlockMap blockMap,
      Configuration conf,
      PolicyClasses classes,
      ConfigChange change,
      NameNodeUse before) {
    firstPolicy = policy;
    this.blockMap = blockMap;
    this.classes = classes;
    builtFrom = conf;
    // Hadoop builds new policies for each class key that has changed, faster than the timer ticks.
    if (before != null) {
      unannounced.addAll(before.unannounced());
    }
    unannounced.add(change);
  }

  /** Takes no lock. */
  boolean isInForce() {
    return blockMap == null || blockMap.isInForce(firstPolicy) && blockMap.isRunning();
  }

  /** Whether this is the second policy of the pair, which then shares the mirror. */
  synchronized boolean admits(Object policy, Configuration conf) {
    boolean second = conf == builtFrom && policy.getClass() != firstPolicy.getClass();
    builtFrom = null;
    return second;
  }

  /** Logs what an operator should know about the mirror in force. Only the timer calls it. */
  void report(Snapshot snapshot) {
    List<ConfigChange> changes;
    synchronized (this) {
      changes = unannounced;
      unannounced = null;
    }
    if (changes != null) {
      classes.announce(snapshot.config);
      changes.forEach(ConfigChange::log);
    }
    warnings.consider(snapshot);
  }

  private synchronized List<ConfigChange> unannounced() {
    return unannounced == null ? new ArrayList<>() : unannounced;
  }
}
