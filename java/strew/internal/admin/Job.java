package strew.internal.admin;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Native;
import strew.internal.hadoop.SetupException;

/** One request's work, on a thread of its own. It ends early if the command stops polling. */
final class Job {
  /** Each scan takes a share of the NameNode's lock, so only this many run at once. */
  private static final int MOST_RUNNING = 4;

  private static final long ABANDONED_MILLIS = TimeUnit.SECONDS.toMillis(30);

  /** Those whose results have not been collected, by id. */
  private static final Map<String, Job> JOBS = new HashMap<>();

  /** Only the job's own thread writes these two. */
  volatile long blocksRead;

  volatile long blocksToRead;

  /** Random, so that a poll after a restart cannot meet another command's job. */
  private final String id = UUID.randomUUID().toString();

  private volatile long polledAt = Time.monotonicNow();
  private volatile Reply result;

  private Job() {}

  static synchronized Reply start(Work work) {
    JOBS.values().removeIf(job -> job.result != null && job.isAbandoned());
    if (JOBS.values().stream().filter(job -> job.result == null).count() >= MOST_RUNNING) {
      return Reply.unavailable("is answering " + MOST_RUNNING + " other commands; try again soon");
    }
    Job job = new Job();
    Thread thread = new Thread(() -> job.result = job.run(work), "Strew admin");
    thread.setDaemon(true);
    thread.start();
    JOBS.put(job.id, job);
    return Reply.running(job.id, 0, 0);
  }

  static synchronized Reply poll(String id) {
    Job job = JOBS.get(id);
    if (job == null) {
      return Reply.unavailable("has restarted, or given up on the request; try again");
    }
    job.polledAt = Time.monotonicNow();
    return job.result == null
        ? Reply.running(id, job.blocksRead, Math.max(job.blocksRead, job.blocksToRead))
        : JOBS.remove(id).result;
  }

  /** Ends the job if nobody waits for it any more. */
  void checkWanted() {
    if (isAbandoned()) {
      throw new Unavailable("gave up, as the command had stopped polling; try again");
    }
  }

  private boolean isAbandoned() {
    return Time.monotonicNow() - polledAt > ABANDONED_MILLIS;
  }

  private Reply run(Work work) {
    try {
      return Reply.done(work.run(this));
    } catch (SetupException | Native.Refused e) {
      return Reply.refused(e.getMessage());
    } catch (Unavailable e) {
      return Reply.unavailable(e.getMessage());
    } catch (Throwable fault) {
      return AdminEndpoint.failed(fault);
    }
  }

  /** What a job does. It returns the text of its reply. */
  interface Work {
    String run(Job job) throws SetupException, InterruptedException;
  }
}
