package fairhop.yarn;

/** Wording for the log. */
final class Words {
  private static final int LIMIT = 80;

  private Words() {}

  /** Quotes someone's text so that it can neither fill a log nor forge a line of it. */
  static String quoted(String text) {
    String cut = text.length() > LIMIT ? text.substring(0, LIMIT) + "..." : text;
    return "'" + cut.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?") + "'";
  }
}
