package strew.internal.mirror;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The mirrors of one topology. It keeps none of them alive, and readers take no lock. */
public final class TopologyMirrors {
  /** Newest first. */
  private final List<WeakReference<Mirror>> mirrors = new CopyOnWriteArrayList<>();

  TopologyMirrors() {}

  /** The mirror of the NameNode's present policies; null if neither is Strew's. */
  public Mirror inForce() {
    for (WeakReference<Mirror> each : mirrors) {
      Mirror mirror = each.get();
      if (mirror != null && mirror.isInForce()) {
        return mirror;
      }
    }
    return null;
  }

  /** Null if there is none. */
  Mirror newest() {
    return mirrors.stream()
        .map(WeakReference::get)
        .filter(it -> it != null)
        .findFirst()
        .orElse(null);
  }

  void add(Mirror mirror) {
    mirrors.removeIf(each -> each.get() == null);
    mirrors.add(0, new WeakReference<>(mirror));
  }
}
