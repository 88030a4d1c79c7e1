package fairhop.yarn;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.apache.hadoop.conf.Configuration;
import org.junit.Test;

public class RegistrationWaitTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  public void itEndsForGoodOnceNoNodeHasJoinedForAWhile() {
    RegistrationWait registration = registration("10");
    assertFalse(registration.isOver(0, 500 * SECOND));
    assertFalse(registration.isOver(1, 600 * SECOND));
    assertFalse(registration.isOver(2, 609 * SECOND));
    assertFalse(registration.isOver(2, 618 * SECOND));
    assertTrue(registration.isOver(2, 619 * SECOND));
    assertTrue(registration.isOver(3, 620 * SECOND));
  }

  @Test
  public void itEndsAlthoughNodesKeepJoining() {
    RegistrationWait registration = registration("10");
    for (int second = 0; second <= 100; second++) {
      assertEquals(second == 100, registration.isOver(1 + second, second * SECOND));
    }
  }

  @Test
  public void aBadSettingIsLoggedAndTheDefaultUsed() {
    Log log = new Log();
    RegistrationWait registration = registration("soon");
    assertEquals(1, log.count("settle-seconds is 'soon'"));
    assertFalse(registration.isOver(1, 0) || registration.isOver(1, 29 * SECOND));
    assertTrue(registration.isOver(1, 30 * SECOND));
  }

  private static RegistrationWait registration(String seconds) {
    Configuration conf = new Configuration(false);
    conf.set(SettingNames.SETTLE, seconds);
    return new RegistrationWait(conf);
  }
}
