package strew.support;

/** How the NameNode learns which host each VM runs on. */
public enum Hosts {
  /** It does not. */
  UNKNOWN,
  /** From network locations that end in the host, as in /rack/host. */
  LOCATIONS,
  /** From Strew's host map. */
  MAP;

  /** What the rack mapping answers for the VM. */
  public String location(Vm vm) {
    return (vm.zone() == null ? "" : "/" + vm.zone())
        + "/"
        + vm.rack()
        + (this == LOCATIONS ? "/" + vm.host() : "");
  }
}
