package fairhop.yarn;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.apache.hadoop.conf.Configuration;
import org.junit.Test;

public class SettlingTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  public void itEndsForGoodOnceNoNodeHasJoinedForAWhile() {
    Settling settling = settling("10");
    assertFalse(settling.isOver(0, 500 * SECOND));
    assertFalse(settling.isOver(1, 600 * SECOND));
    assertFalse(settling.isOver(2, 609 * SECOND));
    assertFalse(settling.isOver(2, 618 * SECOND));
    assertTrue(settling.isOver(2, 619 * SECOND));
    assertTrue(settling.isOver(3, 620 * SECOND));
  }

  @Test
  public void itEndsAlthoughNodesKeepJoining() {
    Settling settling = settling("10");
    for (int second = 0; second <= 100; second++) {
      assertEquals(second == 100, settling.isOver(1 + second, second * SECOND));
    }
  }

  @Test
  public void aBadSettingIsLoggedAndTheDefaultUsed() {
    Log log = new Log();
    Settling settling = settling("soon");
    assertEquals(1, log.count("settle-seconds is 'soon'"));
    assertFalse(settling.isOver(1, 0) || settling.isOver(1, 29 * SECOND));
    assertTrue(settling.isOver(1, 30 * SECOND));
  }

  private static Settling settling(String seconds) {
    Configuration conf = new Configuration(false);
    conf.set(Settling.PROPERTY, seconds);
    return new Settling(conf);
  }
}
