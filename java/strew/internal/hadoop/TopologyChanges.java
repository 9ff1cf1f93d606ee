package strew.internal.hadoop;

import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.apache.hadoop.net.NetworkTopology;

/**
 * Counts the changes to a topology, which has no listener.
 *
 * <p>The topology fetches its write lock before each change, and again afterwards to release it. So
 * this class takes the place of its read-write lock, hands out the very same two locks, and counts
 * the fetches. That shows what the topology's own counts cannot: a node that moves to another rack,
 * or one that joins as another leaves.
 */
public final class TopologyChanges implements ReadWriteLock {
  private final ReadWriteLock lock;
  private final AtomicLong count = new AtomicLong();

  private TopologyChanges(ReadWriteLock lock) {
    this.lock = lock;
  }

  /** The topology's counter, which the first call installs. */
  public static synchronized TopologyChanges of(NetworkTopology topology) {
    try {
      Field field = NetworkTopology.class.getDeclaredField("netlock");
      field.setAccessible(true);
      ReadWriteLock lock = (ReadWriteLock) field.get(topology);
      if (!(lock instanceof TopologyChanges)) {
        lock = new TopologyChanges(lock);
        field.set(topology, lock);
      }
      return (TopologyChanges) lock;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this release's NetworkTopology has no field netlock", e);
    }
  }

  /** Differs from an earlier count if a change has begun or ended since. */
  public long count() {
    return count.get();
  }

  @Override
  public Lock readLock() {
    return lock.readLock();
  }

  @Override
  public Lock writeLock() {
    count.incrementAndGet();
    return lock.writeLock();
  }
}
