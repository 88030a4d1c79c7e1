package fairhop.yarn;

/** Formats untrusted text for the log. */
public final class LogText {
  private static final int LIMIT = 80;

  private LogText() {}

  /** Quotes text so that it can neither fill the log nor forge a line of it. */
  public static String quoted(String text) {
    String cut = text.length() > LIMIT ? text.substring(0, LIMIT) + "..." : text;
    return "'" + cut.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?") + "'";
  }
}
