package fairhop.mapreduce;

import fairhop.mapreduce.Stage.Finished;
import fairhop.mapreduce.Stage.Report;
import fairhop.mapreduce.Stage.Running;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.job.Task;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;
import org.apache.hadoop.yarn.api.records.NodeId;

/** What an attempt has reported since its launch. Times are the ApplicationMaster's, in ms. */
final class TrackedAttempt {
  // In a job with reduces, a map has read its input at this progress. The rest is its sort.
  private static final float END_OF_INPUT = 0.667f;

  final Task task;
  final TaskAttempt attempt;
  final String node;
  boolean wasBackedUp;
  int moves; // Of its backup.
  /** Whether it is a reduce that had to wait for maps, and so copied part of its input early. */
  boolean hasWaited;

  private final boolean isReduce;
  private final double wholeProgress;
  private long start;
  private long advanced;
  private float progress;
  private Report first;

  TrackedAttempt(Task task, TaskAttempt attempt, boolean jobHasReduces) {
    this.task = task;
    this.attempt = attempt;
    NodeId id = attempt.getNodeId();
    node = id == null ? "" : id.getHost();
    isReduce = task.getType() == TaskType.REDUCE;
    wholeProgress = jobHasReduces && !isReduce ? END_OF_INPUT : 1;
    start = advanced = attempt.getLaunchTime();
  }

  /** Returns the first of its present phase, or null. */
  Report firstReport() {
    return first;
  }

  double seconds(long now) {
    return Math.max(now - start, 0) / 1000.0;
  }

  void report(float reported, long now) {
    double phaseEnd = Late.phaseEnd(score(), isReduce);
    // A map's merge has no rate to compare, so it is timed as a task that hangs at its end.
    if (first == null || reported > progress && score() < 1) {
      advanced = now;
      progress = reported > progress ? reported : progress; // Math.max would keep a NaN.
    }
    if (first == null || Late.phaseEnd(score(), isReduce) != phaseEnd) {
      first = new Report(seconds(now), score());
    }
  }

  /** Restarts the clock of a reduce that cannot finish its copy, because a map is still to run. */
  void waitForMaps(long now) {
    if (3 * score() < 1) {
      hasWaited = true;
      start = advanced = now;
      first = first == null ? null : new Report(0, score());
    }
  }

  Running running(long now) {
    Running made = new Running();
    made.task = this;
    made.node = node;
    made.seconds = seconds(now);
    made.score = score();
    double read = isReduce ? Math.min(3 * score(), 1) : score();
    made.size = read > 0 ? input() / read : 0;
    made.hasBackup = wasBackedUp;
    made.first = first;
    made.stalled = Math.max(now - advanced, 0) / 1000.0;
    return made;
  }

  Finished finished() {
    return new Finished(node, seconds(attempt.getFinishTime()), input());
  }

  private double score() {
    return Math.min(progress / wholeProgress, 1);
  }

  private double input() {
    Counters counters = attempt.getCounters();
    // Looking a counter up creates it, and all attempts share one empty set.
    if (counters == null || counters.countCounters() == 0) {
      return 0;
    }
    TaskCounter name = isReduce ? TaskCounter.REDUCE_SHUFFLE_BYTES : TaskCounter.MAP_INPUT_RECORDS;
    return counters.findCounter(name).getValue();
  }
}
