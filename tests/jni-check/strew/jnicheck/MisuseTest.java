package strew.jnicheck;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** Passes while it misuses JNI. The build requires that it finds the JVM's warning all the same. */
class MisuseTest {
  private static native void ignoreAnException();

  @Test
  void javaCannotTellThatNativeCodeIgnoredAnException() {
    System.load(System.getProperty("misuse.library"));
    assertThatThrownBy(MisuseTest::ignoreAnException).isInstanceOf(NoClassDefFoundError.class);
  }
}
