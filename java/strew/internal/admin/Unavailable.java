package strew.internal.admin;

/** The NameNode cannot answer now, but may later. The message goes on from its name. */
final class Unavailable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unavailable(String cause) {
    super(cause);
  }
}
