package strew.internal.hadoop;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Looks up Hadoop's classes and members by name, whatever their visibility.
 *
 * <p>A class is named without {@code org.apache.hadoop.}, and a member as {@code Class#member}. A
 * method may add its number of parameters, as in {@code Class#method/2}.
 */
public final class Internals {
  /** The package of the block manager, as a prefix for names. */
  public static final String MANAGEMENT = "hdfs.server.blockmanagement.";

  private Internals() {}

  /** Whether the running release has this class, or this class declares this member. */
  public static boolean has(String name) {
    return name.contains("#")
        ? method(name).isPresent() || field(name).isPresent()
        : type(name).isPresent();
  }

  /** The class, not yet initialized. */
  public static Optional<Class<?>> type(String name) {
    try {
      return Optional.of(
          Class.forName("org.apache.hadoop." + name, false, Internals.class.getClassLoader()));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }

  /**
   * A handle on the first of these methods or fields that exists, or null. Kept in a static final
   * field and called with {@code invokeExact}, it costs no more than a direct call.
   */
  public static MethodHandle handle(MethodType as, String... names) {
    try {
      for (String name : names) {
        Optional<Method> method = method(name);
        if (method.isPresent()) {
          method.get().setAccessible(true);
          return MethodHandles.lookup().unreflect(method.get()).asType(as);
        }
        Optional<Field> field = field(name);
        if (field.isPresent()) {
          field.get().setAccessible(true);
          return MethodHandles.lookup().unreflectGetter(field.get()).asType(as);
        }
      }
      return null;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws a checked exception from a method that does not declare it. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException undeclared(Throwable e) throws E {
    throw (E) e;
  }

  private static Optional<Method> method(String name) {
    String[] parts = name.split("[#/]");
    return type(parts[0])
        .map(type -> Arrays.stream(type.getDeclaredMethods()))
        .orElseGet(Stream::empty)
        .filter(method -> method.getName().equals(parts[1]) && !method.isBridge())
        .filter(method -> parts.length == 2 || parts[2].equals("" + method.getParameterCount()))
        .findFirst();
  }

  private static Optional<Field> field(String name) {
    String[] parts = name.split("#");
    return type(parts[0])
        .map(type -> Arrays.stream(type.getDeclaredFields()))
        .orElseGet(Stream::empty)
        .filter(field -> field.getName().equals(parts[1]))
        .findFirst();
  }
}
