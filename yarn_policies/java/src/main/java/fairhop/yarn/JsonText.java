package fairhop.yarn;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a file's bytes into text that Python and every release of gson read alike. */
final class JsonText {
  private static final Pattern BARE =
      Pattern.compile("[-+.,:\\[\\]{}0-9eE \t\r\n]+|true|false|null");
  private static final Pattern IN_STRING = Pattern.compile(
      "[^\"\\\\\\x00-\\x1f]++|\\\\[\"\\\\/bfnrt]"
          + "|\\\\u(?i:d[89ab]\\p{XDigit}{2})\\\\u(?i:d[c-f]\\p{XDigit}{2})"
          + "|\\\\u(?![dD][89a-fA-F])\\p{XDigit}{4}");

  private JsonText() {}

  static String of(byte[] raw) throws BadFile {
    String text = decode(raw);
    checkSpelling(text);
    return text;
  }

  /** UTF-8, UTF-16 with its mark, or else what Windows saves as "ANSI". */
  private static String decode(byte[] raw) {
    ByteBuffer bytes = ByteBuffer.wrap(raw);
    char mark = raw.length < 2 ? 0 : bytes.getChar();
    if (mark == 0xFEFF || mark == 0xFFFE) {
      // Java's decoder would drop the character after half a surrogate pair, and Python's does not.
      bytes.order(mark == 0xFEFF ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      String text = bytes.asCharBuffer().toString().replaceAll("\\p{Cs}", "\uFFFD");
      return raw.length % 2 == 0 ? text : text + '\uFFFD';
    }
    try {
      String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(raw)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException notUtf8) {
      return new String(raw, Charset.forName("windows-1252"));
    }
  }

  /** Even when strict, gson takes TRUE, unknown escapes, and line ends inside strings. */
  private static void checkSpelling(String text) throws BadFile {
    Matcher bare = BARE.matcher(text);
    Matcher inString = IN_STRING.matcher(text);
    Matcher next = bare;
    int at = 0;
    while (at < text.length()) {
      if (text.charAt(at) == '"') {
        next = next == bare ? inString : bare;
        at++;
      } else if (next.region(at, text.length()).lookingAt()) {
        at = next.end();
      } else {
        long line = 1 + text.chars().limit(at).filter(each -> each == '\n').count();
        throw new BadFile("it is not JSON: line " + line + " has a stray character");
      }
    }
  }
}
