package fairhop.yarn;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;

/** The names of the jar's settings. A job's configuration has those of yarn-site.xml too. */
public final class SettingNames {
  public static final String PATIENCE = "fairhop.speculator.patience-seconds";
  public static final String MOVES = "fairhop.speculator.max-moves";
  static final String FILE = "fairhop.containment.file";
  static final String SETTLE = "fairhop.containment.settle-seconds";

  private static final List<String> ALL = Arrays.asList(FILE, SETTLE, PATIENCE, MOVES);

  private SettingNames() {}

  /** Logs each name that starts as ours do and is none of them. Hadoop would ignore it silently. */
  public static void logUnknown(Configuration conf, Logger log) {
    for (Map.Entry<String, String> setting : conf) {
      String name = setting.getKey();
      if (name.startsWith("fairhop.") && !ALL.contains(name)) {
        log.error("fairhop: {} is not a setting, and is ignored. The settings are {}.",
            LogText.quoted(name), String.join(", ", ALL));
      }
    }
  }
}
