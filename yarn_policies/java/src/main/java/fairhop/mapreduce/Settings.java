package fairhop.mapreduce;

import fairhop.yarn.LogText;
import fairhop.yarn.SettingNames;
import java.math.BigDecimal;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job's settings. A bad value is logged, and its default used. */
final class Settings {
  private static final double LEAST_PATIENCE = 10;
  private static final double MAX = Integer.MAX_VALUE;
  private static final Logger LOG = LoggerFactory.getLogger(LateSpeculator.class);

  final long scanMillis;
  final double interval; // Seconds between a task's reports.
  final double patience;
  final int maxMoves;

  private final Configuration conf;
  private final double leastBackups;
  private final double shareOfRunning;
  private final double shareOfAll;

  Settings(Configuration conf) {
    this.conf = conf;
    SettingNames.logUnknown(conf, LOG);
    scanMillis = (long) number(MRJobConfig.SPECULATIVE_RETRY_AFTER_NO_SPECULATE, 1000, 1, MAX);
    // Unless told otherwise, a task reports every hundredth of its timeout.
    double timeout = number(MRJobConfig.TASK_TIMEOUT, 600_000, -MAX, Long.MAX_VALUE);
    interval = number("mapreduce.task.progress-report.interval", timeout / 100, 0, MAX) / 1000;
    patience = number(SettingNames.PATIENCE, Math.max(2 * interval, LEAST_PATIENCE), 1, MAX);
    maxMoves = (int) number(SettingNames.MOVES, 3, 0, 100);
    leastBackups = number(MRJobConfig.SPECULATIVE_MINIMUM_ALLOWED_TASKS, 10, 0, MAX);
    shareOfRunning = number(MRJobConfig.SPECULATIVECAP_RUNNING_TASKS, 0.1, 0, 1);
    shareOfAll = number(MRJobConfig.SPECULATIVECAP_TOTAL_TASKS, 0.01, 0, 1);
  }

  boolean isOn(TaskType type) {
    boolean isMap = type == TaskType.MAP;
    return conf.getBoolean(
        isMap ? MRJobConfig.MAP_SPECULATIVE : MRJobConfig.REDUCE_SPECULATIVE, false);
  }

  /** Returns how many failed attempts fail a task. */
  int maxAttempts(TaskType type) {
    boolean isMap = type == TaskType.MAP;
    String name = isMap ? MRJobConfig.MAP_MAX_ATTEMPTS : MRJobConfig.REDUCE_MAX_ATTEMPTS;
    return (int) number(name, 4, -MAX, MAX);
  }

  /** Returns how many tasks of one type may have a backup at once. */
  int cap(int running, int all) {
    return (int) Math.max(leastBackups, Math.max(shareOfRunning * running, shareOfAll * all));
  }

  private double number(String name, double usual, double least, double most) {
    String text = conf.getTrimmed(name, "");
    if (text.isEmpty()) {
      return usual;
    }
    double value = text.matches("-?[0-9]*\\.?[0-9]+") ? Double.parseDouble(text) : Double.NaN;
    if (least <= value && value <= most) {
      return value;
    }
    LOG.error("fairhop: {} is {}, which is no number from {} to {}. Using {}.",
        name, LogText.quoted(text), plain(least), plain(most), plain(usual));
    return usual;
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }
}
