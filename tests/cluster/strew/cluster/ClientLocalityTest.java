package strew.cluster;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.hdfs.AddBlockFlag.IGNORE_CLIENT_LOCALITY;
import static org.apache.hadoop.hdfs.AddBlockFlag.NO_LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.AddBlockFlag;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.net.StaticMapping;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/**
 * A real client, which shares host3 with two DataNodes but no address, asks the NameNode for
 * blocks.
 */
@ParameterizedClass
@EnumSource
class ClientLocalityTest extends StrewTest {
  private static final String CLIENT = "127.0.0.1";
  private static final int BLOCKS = 50;

  @Parameter Policy policy;

  private PaperCluster cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = paper(Layout.of(2, 3, 2), Setup.strew(policy).hosts(Hosts.MAP));
    StaticMapping.addNodeToRack(CLIENT, "/rack1");
    cluster.writeHostMap(CLIENT + " host3");
    eventually(
        () -> assertThat(addBlocks()).allMatch(block -> block.get(0).host().equals("host3")));
  }

  @AfterEach
  void forgetTheClientsRack() {
    StaticMapping.resetMap();
  }

  @Test
  void theFirstReplicaGoesToEitherDataNodeOfTheClientsHost() throws IOException {
    assertThat(addBlocks())
        .extracting(block -> block.get(0))
        .hasSameElementsAs(cluster.layout().in("host3"));
  }

  @Test
  void theClientNeedsNoEntryInTheRackMapping() throws IOException {
    StaticMapping.resetMap();

    assertThat(addBlocks()).allMatch(block -> block.get(0).host().equals("host3"));
  }

  @Test
  void noLocalWriteAvoidsTheClientsHost() throws IOException {
    assertThat(addBlocks(NO_LOCAL_WRITE))
        .allSatisfy(
            block -> assertThat(block).hasSize(3).extracting(Vm::host).doesNotContain("host3"));
  }

  @Test
  void ignoreClientLocalityStartsOnAnyRack() throws IOException {
    assertThat(addBlocks(IGNORE_CLIENT_LOCALITY))
        .extracting(block -> block.get(0).rack())
        .contains("rack0", "rack1");
  }

  // Each block is abandoned unwritten, since these DataNodes exist only on paper.
  private List<Placement> addBlocks(AddBlockFlag... flags) throws IOException {
    EnumSet<AddBlockFlag> flagSet = EnumSet.noneOf(AddBlockFlag.class);
    Collections.addAll(flagSet, flags);
    String file = "/" + UUID.randomUUID();
    List<Placement> blocks = new ArrayList<>();
    try (DistributedFileSystem fs = (DistributedFileSystem) FileSystem.newInstance(cluster.conf());
        FSDataOutputStream out = fs.create(new Path(file))) {
      DFSClient client = fs.getClient();
      ClientProtocol nameNode = client.getNamenode();
      long id = ((DFSOutputStream) out.getWrappedStream()).getFileId();
      for (int i = 0; i < BLOCKS; i++) {
        LocatedBlock block =
            nameNode.addBlock(file, client.getClientName(), null, null, id, null, flagSet);
        nameNode.abandonBlock(block.getBlock(), id, file, client.getClientName());
        blocks.add(
            Placement.of(Stream.of(block.getLocations()).map(cluster::vm).collect(toList())));
      }
    }
    return blocks;
  }
}
