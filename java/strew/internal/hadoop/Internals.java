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
   * A handle on the first of these methods or fields that exists, for {@link #call}.
   *
   * @throws LinkageError if there is none
   */
  public static MethodHandle required(String... names) {
    MethodHandle handle = find(names);
    if (handle == null) {
      throw lacking(names);
    }
    return handle.asType(handle.type().generic());
  }

  /** The same if {@code needed}. Otherwise one that throws when it is called on an object. */
  public static MethodHandle requiredIf(boolean needed, String... names) {
    return needed ? required(names) : absent(MethodType.genericMethodType(1), names);
  }

  /** A handle of this type, for {@code invokeExact}. It throws if the release lacks the member. */
  public static MethodHandle handle(MethodType as, String... names) {
    MethodHandle handle = find(names);
    return handle == null ? absent(as, names) : handle.asType(as);
  }

  /** Calls a method or reads a field. The compiler inlines a handle from a static final field. */
  public static Object call(MethodHandle member, Object target) {
    try {
      return member.invokeExact(target);
    } catch (Throwable e) {
      throw undeclared(e);
    }
  }

  /** Calls a method of one parameter. */
  public static Object call(MethodHandle method, Object target, Object argument) {
    try {
      return method.invokeExact(target, argument);
    } catch (Throwable e) {
      throw undeclared(e);
    }
  }

  /** Throws a checked exception from a method that does not declare it. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException undeclared(Throwable e) throws E {
    throw (E) e;
  }

  /**
   * Stands for a member that the release lacks. Null would not do: Java 8's C1 compiler crashes the
   * JVM when it inlines a call on a constant null handle, even in a branch that never runs.
   */
  private static MethodHandle absent(MethodType type, String... names) {
    MethodHandle thrower =
        MethodHandles.throwException(type.returnType(), LinkageError.class).bindTo(lacking(names));
    return MethodHandles.dropArguments(thrower, 0, type.parameterList());
  }

  private static LinkageError lacking(String... names) {
    return new LinkageError("this Hadoop lacks " + String.join(" and ", names));
  }

  private static MethodHandle find(String... names) {
    try {
      for (String name : names) {
        Optional<Method> method = method(name);
        if (method.isPresent()) {
          method.get().setAccessible(true);
          return MethodHandles.lookup().unreflect(method.get());
        }
        Optional<Field> field = field(name);
        if (field.isPresent()) {
          field.get().setAccessible(true);
          return MethodHandles.lookup().unreflectGetter(field.get());
        }
      }
      return null;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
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
