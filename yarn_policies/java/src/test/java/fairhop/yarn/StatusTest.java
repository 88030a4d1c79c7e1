package fairhop.yarn;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class StatusTest {
  @Test
  public void everyErrorIsCountedAndTheFirstIsLogged() {
    Log log = new Log();
    Status status = new Status();
    for (int call = 0; call < 1000; call++) {
      status.failed("count", new IllegalStateException());
    }
    assertEquals(1000, status.getErrors());
    assertEquals(1, log.count("could not count. Scheduling goes on"));
  }
}
