package fairhop.yarn;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Captures what the jar logs. */
public final class Log extends AppenderSkeleton {
  private final List<String> lines = new CopyOnWriteArrayList<>();
  volatile Throwable lastError;

  public Log() {
    Logger.getLogger("fairhop").removeAllAppenders();
    Logger.getLogger("fairhop").addAppender(this);
  }

  public long count(String words) {
    return lines.stream().filter(line -> line.contains(words)).count();
  }

  @Override
  protected void append(LoggingEvent event) {
    lines.add(event.getRenderedMessage());
    if (event.getThrowableInformation() != null) {
      lastError = event.getThrowableInformation().getThrowable();
    }
  }

  @Override
  public void close() {}

  @Override
  public boolean requiresLayout() {
    return false;
  }
}
