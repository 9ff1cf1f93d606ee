package strew.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.internal.repair.RepairQueue.Priority.OTHER;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.hdfs.protocol.Block;
import org.junit.jupiter.api.Test;
import strew.internal.repair.RepairQueue.Entry;

/** The queue's bound and its delays, with room for four blocks and a scan that finds ten. */
class RepairQueueTest {
  private final RepairQueue queue = new RepairQueue(4);
  private final Block[] blocks = LongStream.range(0, 10).mapToObj(Block::new).toArray(Block[]::new);

  @Test
  void blocksThatStayAtRiskCannotKeepTheOthersOut() {
    List<Long> seen = new ArrayList<>();
    for (int scan = 0; scan < 3; scan++) {
      scan();
      assertThat(queue.size(OTHER)).isLessThanOrEqualTo(4);
      while (!queue.isEmpty()) {
        Entry entry = queue.take(OTHER);
        seen.add(entry.block.getBlockId());
        queue.stuck(entry);
      }
      assertThat(queue.wantsMore()).isTrue();
    }
    assertThat(seen).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
    assertThat(queue.stuckBlocks()).as("remembered").isEqualTo(4);
  }

  @Test
  void theDelayAfterAFailedCopyDoublesAndOutlastsAScan() {
    scan();
    Entry entry = queue.take(OTHER);
    for (long delay : new long[] {1000, 2000, 4000}) {
      queue.retryLater(entry, 0);
      scan();
      assertThat(entry.isDue(delay - 1)).isFalse();
      assertThat(entry.isDue(delay)).isTrue();
    }
  }

  private void scan() {
    queue.beginScan();
    for (int position = 0; position < blocks.length; position++) {
      queue.offer(blocks[position], position, OTHER, true);
    }
    queue.endScan();
  }
}
