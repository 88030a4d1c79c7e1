package fairhop.yarn;

import java.lang.management.ManagementFactory;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What lasts as long as the process: one MXBean and one thread. A ResourceManager makes a new
 * processor each time that it becomes a standby, and never tells the old one to stop.
 */
final class Resident {
  static final Status STATUS = new Status();

  private static volatile ContainmentProcessor newest;

  private Resident() {}

  static synchronized void serve(ContainmentProcessor processor) throws JMException {
    boolean isFirst = newest == null;
    newest = processor;
    if (isFirst) {
      // Its own thread, so that no allocate call waits for a disk.
      Executors.newSingleThreadScheduledExecutor(Resident::daemon)
          .scheduleWithFixedDelay(() -> newest.refresh(), 1, 1, TimeUnit.SECONDS);
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(STATUS, new ObjectName("fairhop:name=Containment"));
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "fairhop-containment");
    thread.setDaemon(true);
    return thread;
  }
}
