package fairhop.yarn;

/** Why a file of rules cannot be used. Anyone may read the message, so it never holds the salt. */
final class BadFile extends Exception {
  private static final long serialVersionUID = 1;

  BadFile(String reason) {
    super(reason);
  }
}
