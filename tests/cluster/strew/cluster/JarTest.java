package strew.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;

class JarTest {
  @Test
  void testsRunAgainstTheBuiltJarWhichKnowsItsVersion() throws IOException {
    URL version = getClass().getResource("/strew/version");
    assertThat(version.toString())
        .contains("/dist/strew-" + IOUtils.toString(version, UTF_8) + ".jar!");
  }
}
