package fairhop.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.Before;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class RulesFileTest {
  private static final String GOOD = "{'format': 'fairhop-containment', 'version': 1, "
      + "'salt': 'pepper', 'rules': [{'tenant': 'eve', 'mode': 'cap', 'nodes': 1}]}";

  @org.junit.Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Log log = new Log();
  private Path path;
  private RulesFile file;

  @Before
  public void follow() {
    path = folder.getRoot().toPath().resolve("rules.json");
    file = new RulesFile(path.toString());
  }

  @Test
  public void aChangeIsSeenAlthoughSizeAndTimeAreTheSame() throws IOException {
    RulesFile.Saved first = write(GOOD);
    assertSame(first, file.reread());
    assertTrue(write(GOOD.replace("eve", "bob")).policy.rules.containsKey("bob"));
  }

  @Test
  public void aMissingFileIsNoRulesAndNoProblem() throws IOException {
    write(GOOD);
    write("{");
    Files.delete(path);
    assertSame(RulesFile.Saved.NONE, file.reread());
    assertEquals("", file.problem());
  }

  @Test
  public void aDamagedFileKeepsTheLastRulesAndIsLoggedOnce() throws IOException {
    RulesFile.Saved good = write(GOOD);
    assertSame(good, write(GOOD.replace("'nodes'", "'node'")));
    assertSame(good, file.reread());
    assertEquals("rule 1: the key 'node' is unknown", file.problem());
    assertEquals(1, log.count("The last good rules stay in force"));
    assertSame(good, write(GOOD));
    assertEquals("", file.problem());
  }

  @Test
  public void noCutOfAFileIsAcceptedOrShowsTheSalt() throws IOException {
    for (int length = 0; length < GOOD.length(); length++) {
      assertSame(RulesFile.Saved.NONE, write(GOOD.substring(0, length)));
      assertFalse(file.problem(), file.problem().isEmpty() || file.problem().contains("pep"));
    }
  }

  @Test
  public void aHugeOrDeepFileIsRefused() throws IOException {
    write(GOOD + new String(new char[4 << 20]).replace('\0', ' '));
    assertEquals("it is larger than the limit of 4 MiB", file.problem());
    write("{'rules': " + new String(new char[1 << 20]).replace('\0', '['));
    assertTrue(file.problem(), file.problem().startsWith("it is not JSON"));
  }

  @Test
  public void aPathThatCannotBeAFileIsAProblem() {
    for (String wrong : new String[] {"", "rules.json", "/a\0b", folder.getRoot().toString()}) {
      RulesFile other = new RulesFile(wrong);
      assertSame(RulesFile.Saved.NONE, other.reread());
      assertFalse(wrong, other.problem().isEmpty());
    }
    assertEquals(4, log.count("Nobody is contained"));
  }

  private RulesFile.Saved write(String text) throws IOException {
    Files.write(path, text.replace('\'', '"').getBytes(UTF_8));
    Files.setLastModifiedTime(path, FileTime.fromMillis(0));
    return file.reread();
  }
}
