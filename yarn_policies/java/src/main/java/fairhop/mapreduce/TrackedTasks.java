package fairhop.mapreduce;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.hadoop.mapreduce.v2.app.job.Task;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;

/** Follows a job's maps, or its reduces, and puts them in the terms of {@link Late}. */
final class TrackedTasks {
  private final Job job;
  private final TaskType type;
  private final Map<TaskAttemptId, TrackedAttempt> live = new LinkedHashMap<>(); // Oldest first.
  private final Map<TaskId, Integer> containersNeeded = new HashMap<>();
  // Reduces that waited for maps have less left to copy, so they are compared only with each other.
  private final Recent waited = new Recent();
  private final Recent others = new Recent();
  private boolean hasLookedBack;

  TrackedTasks(Job job, TaskType type) {
    this.job = job;
    this.type = type;
  }

  void needContainers(TaskId task, int change) {
    containersNeeded.merge(task, change, (old, more) -> old + more == 0 ? null : old + more);
  }

  TrackedAttempt start(TaskAttemptId id) {
    if (!hasLookedBack) {
      hasLookedBack = true;
      addRecovered();
    }
    Task task = job.getTask(id.getTaskId());
    TrackedAttempt started = track(task, task.getAttempt(id));
    live.put(id, started);
    return started;
  }

  /** Returns null unless the attempt was launched, and was alive at the last update. */
  TrackedAttempt get(TaskAttemptId id) {
    return live.get(id);
  }

  void report(TaskAttemptId id, float progress, long now) {
    TrackedAttempt attempt = live.get(id);
    if (attempt != null) {
      boolean isFirst = attempt.firstReport() == null;
      attempt.report(progress, now);
      if (isFirst) {
        recent(attempt).addFirstReport(attempt.firstReport());
      }
    }
  }

  /**
   * Drops the attempts that have ended, as Hadoop tells a speculator of no failure or kill.
   *
   * @return the oldest live attempt of each running task
   */
  Map<TaskId, TrackedAttempt> update(long now) {
    Map<TaskId, TrackedAttempt> oldest = new LinkedHashMap<>();
    boolean waitsForMaps = waitsForMaps();
    for (Iterator<TrackedAttempt> all = live.values().iterator(); all.hasNext(); ) {
      TrackedAttempt each = all.next();
      TaskAttemptState state = each.attempt.getState();
      if (state == TaskAttemptState.RUNNING || state == TaskAttemptState.COMMIT_PENDING) {
        oldest.putIfAbsent(each.task.getID(), each);
        if (waitsForMaps) {
          each.waitForMaps(now);
        }
      } else {
        all.remove();
        if (state == TaskAttemptState.SUCCEEDED) {
          recent(each).addFinished(each.finished());
        }
      }
    }
    return oldest;
  }

  /** Returns the stages to judge: none while a task waits, as it has first claim on a container. */
  List<Stage> stages(Map<TaskId, TrackedAttempt> oldest, long now) {
    if (oldest.isEmpty()
        || waitsForMaps()
        || containersNeeded.size() > oldest.size()
        || !oldest.keySet().containsAll(containersNeeded.keySet())) {
      return new ArrayList<>();
    }
    Stage early = waited.stage(type == TaskType.REDUCE);
    Stage rest = others.stage(type == TaskType.REDUCE);
    oldest.values().forEach(each -> (each.hasWaited ? early : rest).running.add(each.running(now)));
    return Arrays.asList(early, rest);
  }

  int total() {
    return type == TaskType.MAP ? job.getTotalMaps() : job.getTotalReduces();
  }

  private boolean waitsForMaps() {
    return type == TaskType.REDUCE && job.getCompletedMaps() < job.getTotalMaps();
  }

  /**
   * Hadoop sends no event for the tasks that an earlier ApplicationMaster finished. A reduce that
   * began before the maps ended is left out, as its time includes that wait.
   */
  private void addRecovered() {
    long earliest = type == TaskType.MAP
        ? 0
        : succeeded(TaskType.MAP).mapToLong(each -> each.attempt.getFinishTime()).max().orElse(0);
    succeeded(type)
        .filter(each -> each.attempt.getLaunchTime() >= earliest)
        .forEach(each -> others.addFinished(each.finished()));
  }

  private Stream<TrackedAttempt> succeeded(TaskType ofType) {
    return job.getTasks(ofType).values().stream()
        .flatMap(task -> task.getAttempts().values().stream()
            .filter(attempt -> attempt.getState() == TaskAttemptState.SUCCEEDED)
            .map(attempt -> track(task, attempt)));
  }

  private TrackedAttempt track(Task task, TaskAttempt attempt) {
    return new TrackedAttempt(task, attempt, job.getTotalReduces() > 0);
  }

  private Recent recent(TrackedAttempt attempt) {
    return attempt.hasWaited ? waited : others;
  }
}
