package strew.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Resolves every class, method and field that the jar refers to, among each release's own jars.
 *
 * <p>The JVM would report a missing one only when that line first runs, which may be in a rare
 * branch. References that are behind a check of the release are listed in guarded-references.txt.
 */
class LinkageTest {
  private static final File JAR = new File(System.getProperty("strew.jar"));

  static String[] releases() {
    return System.getProperty("hadoop.releases").split(",");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void everyReferenceResolvesOrIsGuarded(String release) throws Exception {
    List<URL> urls = new ArrayList<>(Collections.singleton(JAR.toURI().toURL()));
    for (String jar : System.getProperty("hadoop.jars." + release).split(File.pathSeparator)) {
      urls.add(new File(jar).toURI().toURL());
    }
    Set<String> missing = new TreeSet<>();
    ClassLoader jdk = ClassLoader.getSystemClassLoader().getParent();
    try (URLClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), jdk)) {
      for (ClassNode strew : classesInJar()) {
        new Resolver(loader, strew, missing).resolveAll();
      }
    }

    missing.removeAll(
        Files.readAllLines(Paths.get(getClass().getResource("/guarded-references.txt").toURI())));
    assertThat(String.join("\n", missing)).as("what Hadoop %s lacks", release).isEmpty();
  }

  private static List<ClassNode> classesInJar() throws IOException {
    List<ClassNode> classes = new ArrayList<>();
    try (JarFile jar = new JarFile(JAR)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          try (InputStream in = jar.getInputStream(entry)) {
            classes.add(parse(in, 0));
          }
        }
      }
    }
    assertThat(classes).isNotEmpty();
    return classes;
  }

  private static ClassNode parse(InputStream in, int options) throws IOException {
    ClassNode node = new ClassNode();
    new ClassReader(in).accept(node, options);
    return node;
  }

  /** Adds a line "StrewClass: HadoopClass.member" for each reference that one class cannot link. */
  private static final class Resolver {
    private final ClassLoader loader;
    private final ClassNode from;
    private final Set<String> missing;

    Resolver(ClassLoader loader, ClassNode from, Set<String> missing) {
      this.loader = loader;
      this.from = from;
      this.missing = missing;
    }

    void resolveAll() throws ReflectiveOperationException {
      try {
        Class<?> type = Class.forName(from.name.replace('/', '.'), false, loader);
        // Listing the methods runs the verifier, and loads the types in their signatures.
        type.getDeclaredMethods();
        checkHandles(type);
      } catch (LinkageError e) {
        report("does not load");
        return;
      }
      for (MethodNode method : from.methods) {
        method.instructions.forEach(this::resolve);
      }
    }

    /**
     * Reading a handle initializes its class, which looks up Hadoop's members by name. No handle
     * may be null, as that can crash Java 8's compiler.
     */
    private void checkHandles(Class<?> type) throws IllegalAccessException {
      for (Field field : type.getDeclaredFields()) {
        if (field.getType() == MethodHandle.class && Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          if (field.get(null) == null) {
            report(field.getName() + " is null");
          }
        }
      }
    }

    private void resolve(AbstractInsnNode instruction) {
      if (instruction instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) instruction;
        resolve(call.owner, call.name, call.desc);
      } else if (instruction instanceof FieldInsnNode) {
        FieldInsnNode access = (FieldInsnNode) instruction;
        resolve(access.owner, access.name, access.desc);
      } else if (instruction instanceof TypeInsnNode) {
        resolve(((TypeInsnNode) instruction).desc, null, null);
      } else if (instruction instanceof LdcInsnNode) {
        resolveConstant(((LdcInsnNode) instruction).cst);
      } else if (instruction instanceof InvokeDynamicInsnNode) {
        Arrays.stream(((InvokeDynamicInsnNode) instruction).bsmArgs).forEach(this::resolveConstant);
      }
    }

    private void resolveConstant(Object constant) {
      if (constant instanceof Handle) {
        Handle handle = (Handle) constant;
        resolve(handle.getOwner(), handle.getName(), handle.getDesc());
      } else if (constant instanceof Type && ((Type) constant).getSort() != Type.METHOD) {
        resolve(((Type) constant).getInternalName(), null, null);
      }
    }

    private void resolve(String owner, String name, String descriptor) {
      // The compiler has held these to Java 8 and to Strew itself.
      if (owner.matches("(javax?|strew)/.*") || owner.startsWith("[")) {
        return;
      }
      ClassNode type = read(owner);
      if (type == null || !isVisible(type, type.access)) {
        report(simple(owner));
      } else if (name != null && !offers(type, name, descriptor)) {
        report(simple(owner) + "." + name);
      }
    }

    /** Whether the class declares or inherits the member, and Strew's class may use it. */
    private boolean offers(ClassNode type, String name, String descriptor) {
      IntStream declared =
          IntStream.concat(
              type.methods.stream()
                  .filter(it -> it.name.equals(name) && it.desc.equals(descriptor))
                  .mapToInt(it -> it.access),
              type.fields.stream()
                  .filter(it -> it.name.equals(name) && it.desc.equals(descriptor))
                  .mapToInt(it -> it.access));
      return declared.anyMatch(access -> isVisible(type, access))
          || !name.equals("<init>")
              && Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                  .filter(Objects::nonNull)
                  .anyMatch(parent -> offers(read(parent), name, descriptor));
    }

    private boolean isVisible(ClassNode owner, int access) {
      return (access & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
          || owner.name.equals(from.name)
          || !Modifier.isPrivate(access) && folder(owner.name).equals(folder(from.name));
    }

    /** Null if the release has no such class. Reflection would also need every type it names. */
    private ClassNode read(String internalName) {
      try (InputStream in = loader.getResourceAsStream(internalName + ".class")) {
        return in == null ? null : parse(in, ClassReader.SKIP_CODE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void report(String what) {
      missing.add(simple(from.name) + ": " + what);
    }

    private static String simple(String internalName) {
      return internalName.substring(folder(internalName).length());
    }

    private static String folder(String internalName) {
      return internalName.substring(0, internalName.lastIndexOf('/') + 1);
    }
  }
}
