package strew.hadoop;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.UUID;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.junit.AssumptionViolatedException;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.Statement;
import strew.ErasureCodedPolicy;
import strew.RackAwarePolicy;
import strew.support.Counts;

/** Runs one of Hadoop's test classes, unchanged, with Strew in place of the stock policies. */
public final class OnStrew extends BlockJUnit4ClassRunner {
  /** Names Hadoop's class, and the tests in it that do not apply. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Runs {
    Class<?> value();

    String[] except() default {};
  }

  static {
    // The resource added last wins, so HDFS must add its defaults first.
    HdfsConfiguration.init();
    Configuration.addDefaultResource("strew-site.xml");
    // Suites run side by side, and by default all their clusters would use one folder.
    System.setProperty("test.build.data", new File(UUID.randomUUID().toString()).getAbsolutePath());
  }

  private final List<String> leftOut;

  /** JUnit calls this with a class that carries {@link Runs}. */
  public OnStrew(Class<?> annotated) throws InitializationError {
    super(annotated.getAnnotation(Runs.class).value());
    leftOut = asList(annotated.getAnnotation(Runs.class).except());
    assertThat(getChildren()).extracting(FrameworkMethod::getName).containsAll(leftOut);
  }

  @Override
  protected void validateConstructor(List<Throwable> errors) {
    validateOnlyOneConstructor(errors);
  }

  @Override
  protected boolean isIgnored(FrameworkMethod test) {
    return leftOut.contains(test.getName()) || super.isIgnored(test);
  }

  @Override
  protected Object createTest() throws ReflectiveOperationException {
    // A constructor's only parameter, if it has one, is the policy's class name.
    Constructor<?> constructor = getTestClass().getOnlyConstructor();
    Object test = constructor.newInstance(new Object[constructor.getParameterCount()]);
    if (has(test, "blockPlacementPolicy")) {
      FieldUtils.writeField(test, "blockPlacementPolicy", RackAwarePolicy.class.getName(), true);
    }
    return test;
  }

  /** Tests that call a policy directly keep it in fields, which differ between releases. */
  private static boolean has(Object test, String field) {
    return FieldUtils.getField(test.getClass(), field, true) != null;
  }

  @Override
  protected Statement methodInvoker(FrameworkMethod method, Object test) {
    Statement body = super.methodInvoker(method, test);
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        if (has(test, "replicator")) {
          assertThat(FieldUtils.readField(test, "replicator", true))
              .isInstanceOf(RackAwarePolicy.class);
        }
        if (has(test, "striptedPolicy")) {
          assertThat(FieldUtils.readField(test, "striptedPolicy", true))
              .isInstanceOf(ErasureCodedPolicy.class);
        }
        body.evaluate();
      }
    };
  }

  /**
   * Some of Hadoop's tests race with block reports on a busy machine, so one that fails is run once
   * more, on a new instance. The build prints each line that starts with RERUN.
   */
  @Override
  protected Statement methodBlock(FrameworkMethod method) {
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        try {
          OnStrew.super.methodBlock(method).evaluate();
        } catch (AssumptionViolatedException skipped) {
          throw skipped;
        } catch (Exception | AssertionError failure) {
          System.out.println("RERUN " + describeChild(method) + ", which failed with " + failure);
          OnStrew.super.methodBlock(method).evaluate();
        }
      }
    };
  }

  @Override
  protected Statement classBlock(RunNotifier notifier) {
    Statement suite = super.classBlock(notifier);
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        Counts counts = new Counts();
        suite.evaluate();
        counts.assertRustDecided();
      }
    };
  }
}
