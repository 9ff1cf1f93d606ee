package strew.internal.repair;

import java.util.HashMap;
import java.util.Map;
import strew.internal.bridge.Wire;

/** What one scan of the block map counts. It is not changed once the scan has ended. */
final class ScanResult {
  /** Obstacles name nodes, so there could be many. The rest are counted as one. */
  private static final int NAMED_OBSTACLES = 32;

  long blocks;
  long atRisk;
  long bytesAtRisk;
  long atRiskHost;
  long atRiskRack;
  long atRiskZone;
  long atRiskUpgradeDomain;
  long onOneHost;

  /** At risk, and left alone under {@code strew.verify} = {@code racks}. */
  long heldBack;

  /** The blocks that cannot be repaired now, by what they need. */
  final Map<String, Long> obstacles = new HashMap<>();

  long startedAt;
  long endedAt;

  /** Counts a word of Rust's reply. Returns whether the block is at risk. */
  boolean count(long found, long bytes) {
    long host = found >> Wire.LEVEL_HOST & 1;
    long rack = found >> Wire.LEVEL_RACK & 1;
    long zone = found >> Wire.LEVEL_ZONE & 1;
    long upgradeDomain = found >> Wire.LEVEL_UPGRADE_DOMAIN & 1;
    long any = host | rack | zone | upgradeDomain;
    atRiskHost += host;
    atRiskRack += rack;
    atRiskZone += zone;
    atRiskUpgradeDomain += upgradeDomain;
    atRisk += any;
    bytesAtRisk += any * bytes;
    onOneHost += (found & Wire.FOUND_ON_ONE_HOST) != 0 ? 1 : 0;
    return any != 0;
  }

  void blockedBy(String obstacle) {
    boolean named = obstacles.size() < NAMED_OBSTACLES || obstacles.containsKey(obstacle);
    obstacles.merge(named ? obstacle : "other nodes that cannot take them now", 1L, Long::sum);
  }
}
