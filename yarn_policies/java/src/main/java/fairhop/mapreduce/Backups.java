package fairhop.mapreduce;

import fairhop.mapreduce.Late.Forecast;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptKillEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskEventType;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the backups that {@link Late} wants for a job's maps or reduces, and moves them. */
final class Backups {
  private static final Logger LOG = LoggerFactory.getLogger(LateSpeculator.class);

  final TrackedTasks tasks;

  private final Settings settings;
  private final int maxAttempts;
  private final Set<String> slowNodes = new HashSet<>();

  Backups(Job job, TaskType type, Settings settings) {
    tasks = new TrackedTasks(job, type);
    this.settings = settings;
    maxAttempts = settings.maxAttempts(type);
    if (maxAttempts < 2) {
      LOG.warn("fairhop: No {} task will be backed up: one failed attempt would fail it.", type);
    }
  }

  void scan(long now) {
    Map<TaskId, TrackedAttempt> oldest = tasks.update(now);
    List<Stage> stages = tasks.stages(oldest, now);
    if (stages.isEmpty()) {
      return;
    }
    slowNodes.clear();
    long room = settings.cap(oldest.size(), tasks.total());
    room -= oldest.values().stream().filter(each -> liveAttempts(each) > 1).count();
    for (Stage stage : stages) {
      Late verdict = new Late(stage, settings.patience, settings.interval);
      slowNodes.addAll(verdict.slowNodes);
      for (Forecast each : verdict.backups) {
        if (room > 0 && mayBackUp((TrackedAttempt) each.of.task)) {
          backUp(each, verdict.usual);
          room--;
        }
      }
    }
  }

  /**
   * A speculator cannot say where an attempt runs. So a backup that lands badly is killed at once,
   * and Hadoop asks for another container. A killed attempt does not count as a failure.
   */
  void launched(TaskAttemptId id) {
    TrackedAttempt backup = tasks.start(id);
    for (TaskAttemptId sibling : backup.task.getAttempts().keySet()) {
      TrackedAttempt original = tasks.get(sibling);
      if (original != null && original.wasBackedUp && isRunning(original) && isRunning(backup)) {
        boolean isBeside = backup.node.equals(original.node);
        if ((isBeside || slowNodes.contains(backup.node)) && original.moves < settings.maxMoves) {
          original.moves++;
          String why = backup.node + (isBeside ? " runs " + sibling + " too" : " is slow");
          LOG.info("fairhop: Moving the backup {}, because {}.", id, why);
          String message = "fairhop moved this backup, because " + why + ".";
          send(backup.attempt, new TaskAttemptKillEvent(id, message, true));
        }
        return;
      }
    }
  }

  private boolean mayBackUp(TrackedAttempt original) {
    // A backup's failure counts against its task, and must not be the one that fails the task.
    int failures = 1;
    for (TaskAttempt each : original.task.getAttempts().values()) {
      failures += each.getState() == TaskAttemptState.FAILED ? 1 : 0;
    }
    return failures < maxAttempts && isRunning(original) && liveAttempts(original) == 1;
  }

  private void backUp(Forecast forecast, double usual) {
    TrackedAttempt original = (TrackedAttempt) forecast.of.task;
    String state = forecast.of.first == null
        ? "has not reported"
        : "is at " + Math.round(100 * original.attempt.getProgress()) + "%";
    LOG.info("fairhop: Backing up {} on {}. It {} after {} s, and has about {} s left."
            + " A new attempt should take {} s.",
        original.attempt.getID(), original.node, state, Math.round(forecast.of.seconds),
        Math.round(forecast.left), Math.round(usual * forecast.weight));
    original.wasBackedUp = true;
    send(original.task, new TaskEvent(original.task.getID(), TaskEventType.T_ADD_SPEC_ATTEMPT));
  }

  private static boolean isRunning(TrackedAttempt each) {
    return each.attempt.getState() == TaskAttemptState.RUNNING
        && each.task.getState() == TaskState.RUNNING;
  }

  private static int liveAttempts(TrackedAttempt of) {
    int live = 0;
    for (TaskAttempt each : of.task.getAttempts().values()) {
      live += each.isFinished() ? 0 : 1;
    }
    return live;
  }

  /**
   * Does what the dispatcher would, on its thread. In its queue, the event could reach a task that
   * has since lost its output and is SCHEDULED again, and there a backup fails the whole job.
   */
  @SuppressWarnings("unchecked")
  private static <T extends Event<?>> void send(Object receiver, T event) {
    ((EventHandler<T>) receiver).handle(event);
  }
}
