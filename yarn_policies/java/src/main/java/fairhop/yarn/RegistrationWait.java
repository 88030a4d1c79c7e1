package fairhop.yarn;

import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits for the nodes to register after a start or a failover. They return one by one, and until
 * all have, a quarantine would be drawn from whichever came first.
 */
final class RegistrationWait {
  private static final int DEFAULT_SECONDS = 30;
  private static final int MAX_PERIODS = 10; // A cluster that keeps growing must settle too.
  private static final Logger LOG = LoggerFactory.getLogger(ContainmentProcessor.class);

  private final long quiet;
  private int most;
  private long firstJoin;
  private long lastJoin;
  private boolean settled;

  RegistrationWait(Configuration conf) {
    String text = conf.getTrimmed(SettingNames.SETTLE, String.valueOf(DEFAULT_SECONDS));
    boolean valid = text.matches("[0-9]{1,5}");
    if (!valid) {
      LOG.error("fairhop: {} is {}, which is no number of seconds. Using {}.",
          SettingNames.SETTLE, LogText.quoted(text), DEFAULT_SECONDS);
    }
    quiet = TimeUnit.SECONDS.toNanos(valid ? Integer.parseInt(text) : DEFAULT_SECONDS);
  }

  /** Returns whether the wait is over, given the node count now. Once true, it stays true. */
  boolean isOver(int nodes, long nanos) {
    if (nodes > most) {
      firstJoin = most == 0 ? nanos : firstJoin;
      lastJoin = nanos;
      most = nodes;
    }
    settled |= most > 0 && (nanos - lastJoin >= quiet || nanos - firstJoin >= MAX_PERIODS * quiet);
    return settled;
  }
}
