package strew.support;

import static java.util.Arrays.asList;
import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.DISK;

import java.util.List;
import org.apache.hadoop.fs.StorageType;

/** One DataNode: where it really runs, and what it reports about itself. */
public final class Vm {
  /** The size of a disk unless a test gives another. */
  public static final long DISK_SIZE = 1L << 40;

  private final int number;
  private String zone;
  private String rack;
  private String host;
  private String upgradeDomain;
  private List<StorageType> disks = singletonList(DISK);
  private long diskSize = DISK_SIZE;
  private long free = DISK_SIZE;
  private int load;

  Vm(int number, String rack, String host) {
    this.number = number;
    this.rack = rack;
    this.host = host;
  }

  /** Its index in its layout. */
  public int number() {
    return number;
  }

  public String name() {
    return "vm" + number;
  }

  /** Null in a layout without zones. */
  public String zone() {
    return zone;
  }

  public Vm zone(String name) {
    zone = name;
    return this;
  }

  public String rack() {
    return rack;
  }

  public Vm rack(String name) {
    rack = name;
    return this;
  }

  public String host() {
    return host;
  }

  public Vm host(String name) {
    host = name;
    return this;
  }

  /** Null unless set. */
  public String upgradeDomain() {
    return upgradeDomain;
  }

  public Vm upgradeDomain(String name) {
    upgradeDomain = name;
    return this;
  }

  public List<StorageType> disks() {
    return disks;
  }

  public Vm disks(StorageType... types) {
    disks = asList(types);
    return this;
  }

  public Vm disks(int count, StorageType type) {
    disks = nCopies(count, type);
    return this;
  }

  public long diskSize() {
    return diskSize;
  }

  /** Makes each disk this large, and empty. Like free space and load, it is for paper clusters. */
  public Vm diskSize(long bytes) {
    diskSize = bytes;
    return free(bytes);
  }

  /** The free bytes on each disk. */
  public long free() {
    return free;
  }

  public Vm free(long bytes) {
    free = bytes;
    return this;
  }

  /** The number of active transfers. */
  public int load() {
    return load;
  }

  public Vm load(int transfers) {
    load = transfers;
    return this;
  }

  @Override
  public String toString() {
    return (zone == null ? "" : zone + "/") + rack + "/" + host + "/" + name();
  }
}
