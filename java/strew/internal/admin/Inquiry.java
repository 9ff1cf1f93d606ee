package strew.internal.admin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.RunningNameNode;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.StrewConfig;

/** Has Rust answer one question about the blocks. Only Rust reads the question. */
final class Inquiry {
  /** How often a question about some nodes starts over because the cluster changed under it. */
  private static final int ATTEMPTS = 3;

  private static final String CHANGED =
      "DataNodes or settings changed during the scan, so the answer may be out of date.";

  private final RunningNameNode nameNode;
  private final long heartbeatMillis;
  private final Job job;

  Inquiry(RunningNameNode nameNode, long heartbeatMillis, Job job) {
    this.nameNode = nameNode;
    this.heartbeatMillis = heartbeatMillis;
    this.job = job;
  }

  /** Takes and returns JSON. */
  String answer(String question) throws InterruptedException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      String answer = attempt(question);
      if (answer != null) {
        return answer;
      }
    }
    throw new Unavailable("saw DataNodes change during each of " + ATTEMPTS + " checks; try again");
  }

  /** Null if it must start over. */
  private String attempt(String question) throws InterruptedException {
    StrewConfig config = AdminEndpoint.mirror(nameNode).config();
    NodeTable nodes = new NodeTable(nameNode, heartbeatMillis, question);
    ControlResponse plan = begin(nodes);
    BlockFeed feed = new BlockFeed(nameNode, job, new BlockBatch(nodes));
    nodes.trust(plan.number(), feed::checkActive);
    boolean someNodes = plan.number() != 0;
    List<DatanodeDescriptor> chosen = new ArrayList<>();
    numbers(plan).forEach(place -> chosen.add(nodes.node(place.intValue())));
    ControlResponse pass;
    do {
      if (someNodes) {
        feed.sendThoseOn(chosen);
      } else {
        feed.sendAll();
      }
      pass = Native.ask(Wire.ADMIN_END_PASS, 0, new ControlRequest());
    } while (pass.number() != 0);
    ControlRequest request = texts(new ControlRequest(), feed.paths(numbers(pass)));
    feed.checkActive();
    boolean holds = nodes.stillHolds() && AdminEndpoint.mirror(nameNode).config() == config;
    // A scan of all the blocks may be too long ever to run without some change, so it only says so.
    if (someNodes && !holds) {
      return null;
    }
    texts(request, holds ? Collections.emptyList() : Collections.singletonList(CHANGED));
    return Native.ask(Wire.ADMIN_ANSWER, 0, request).text();
  }

  private ControlResponse begin(NodeTable nodes) {
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      try {
        long snapshot = AdminEndpoint.mirror(nameNode).current.get().id;
        return Native.ask(Wire.ADMIN_BEGIN, snapshot, nodes.beginRequest());
      } catch (Native.Retired e) {
        continue;
      }
    }
  }

  private static List<Long> numbers(ControlResponse response) {
    List<Long> numbers = new ArrayList<>();
    for (long count = response.number(); count > 0; count--) {
      numbers.add(response.number());
    }
    return numbers;
  }

  private static ControlRequest texts(ControlRequest request, List<String> texts) {
    request.number(texts.size());
    texts.forEach(request::text);
    return request;
  }
}
