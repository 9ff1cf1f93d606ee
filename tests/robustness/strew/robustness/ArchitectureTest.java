package strew.robustness;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.net.NetworkTopology;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import strew.HostAwarePolicy;

/** Holds the jar's classes to the layout in docs/architecture.md. */
class ArchitectureTest {
  private static final String INTERNAL = "strew.internal.";

  /** Each package may use those before it. The public classes may use them all. */
  private static final List<String> ORDER =
      Arrays.asList("hadoop", "metrics", "bridge", "mirror", "placement", "repair", "admin");

  private static JavaClasses classes;

  @BeforeAll
  static void readTheJar() throws Exception {
    File jar =
        FileUtils.toFile(HostAwarePolicy.class.getProtectionDomain().getCodeSource().getLocation());
    try (JarFile file = new JarFile(jar)) {
      classes = new ClassFileImporter().importJar(file);
    }
  }

  @Test
  void everyInternalPackageHasAPlaceInTheOrder() {
    assertThat(classes)
        .extracting(JavaClass::getPackageName)
        .filteredOn(name -> name.startsWith(INTERNAL))
        .isNotEmpty()
        .allMatch(name -> ORDER.contains(name.substring(INTERNAL.length())));
  }

  @Test
  void packagesDependOneWay() {
    for (int i = 0; i < ORDER.size() - 1; i++) {
      String[] later = ORDER.stream().skip(i + 1L).map(INTERNAL::concat).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(INTERNAL + ORDER.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(classes);
    }
  }

  @Test
  void noInternalClassUsesAPolicyClass() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("strew\\.[A-Z]\\w*|.*\\.StrewPolicy")
        .check(classes);
  }

  @Test
  void onlyOnePackageCallsHadoopsInternals() {
    List<JavaAccess<?>> calls =
        classes.stream()
            .flatMap(type -> type.getAccessesFromSelf().stream())
            .filter(ArchitectureTest::reachesInternals)
            .collect(toList());

    assertThat(calls).isNotEmpty();
    assertThat(calls)
        .filteredOn(call -> !mayCallInternals(call.getOriginOwner()))
        .extracting(JavaAccess::getDescription)
        .isEmpty();
  }

  /** The public classes' constructors call that of StrewPolicy, which lies in Hadoop's package. */
  private static boolean reachesInternals(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    return owner.getPackageName().startsWith("org.apache.hadoop.hdfs.server.")
            && !owner.getSimpleName().equals("StrewPolicy")
            && !owner.isArray()
        || owner.isAssignableTo(NetworkTopology.class);
  }

  /** A topology class calls the one that it extends. */
  private static boolean mayCallInternals(JavaClass type) {
    return type.getPackageName().equals(INTERNAL + "hadoop")
        || type.getPackageName().startsWith("org.apache.hadoop.")
        || type.isAssignableTo(NetworkTopology.class);
  }
}
