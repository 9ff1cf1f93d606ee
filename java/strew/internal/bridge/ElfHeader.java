package strew.internal.bridge;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * Checks a library before the system's linker sees it. That linker calls a library for another
 * processor "No such file", and crashes the process on one that was only partly copied.
 */
final class ElfHeader {
  private static final int SIZE = 64;

  /** 0x7f, then "ELF". */
  private static final int MAGIC = 0x464c457f;

  // Offsets of fields in a 64-bit header.
  private static final int MACHINE = 18;
  private static final int SECTION_TABLE = 40;
  private static final int SECTION_ENTRY_SIZE = 58;
  private static final int SECTION_COUNT = 60;

  private ElfHeader() {}

  /** Why this library cannot run on this processor, as a predicate: "is cut short". */
  static Optional<String> defect(byte[] library, String processor) {
    ByteBuffer header = ByteBuffer.wrap(library).order(ByteOrder.LITTLE_ENDIAN);
    if (library.length < SIZE || header.getInt(0) != MAGIC) {
      return Optional.of("is not a Linux shared library");
    }
    String builtFor = processorName(header.getChar(MACHINE));
    if (!builtFor.equals(processor)) {
      return Optional.of("is built for " + builtFor + ", but this JVM runs on " + processor);
    }
    // The section table comes last in the file.
    long tableSize = (long) header.getChar(SECTION_COUNT) * header.getChar(SECTION_ENTRY_SIZE);
    long end = header.getLong(SECTION_TABLE) + tableSize;
    if (library.length < end) {
      return Optional.of("is cut short, at " + library.length + " of " + end + " bytes");
    }
    return Optional.empty();
  }

  private static String processorName(int machine) {
    switch (machine) {
      case 62:
        return "x86_64";
      case 183:
        return "aarch64";
      default:
        return "ELF machine " + machine;
    }
  }
}
