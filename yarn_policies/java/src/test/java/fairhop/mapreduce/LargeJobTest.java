package fairhop.mapreduce;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.api.records.JobId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.hadoop.mapreduce.v2.app.job.Task;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;
import org.apache.hadoop.mapreduce.v2.util.MRBuilderUtils;
import org.junit.Test;

/** The real ApplicationMaster takes too long to launch so many tasks, so these are stand-ins. */
public class LargeJobTest {
  private static final int TASKS = 100_000;
  private static final int RUNNING = 5000;

  private long calls;

  @Test
  public void aScanCostsByTheRunningTasksAndNotTheFinishedOnes() {
    Map<String, Object> answers = new HashMap<>();
    answers.put("getTotalMaps", TASKS);
    answers.put("getTotalReduces", 0);
    answers.put("getTasks", Collections.emptyMap());
    Job job = answering(Job.class, answers);
    Backups backups = new Backups(job, TaskType.MAP, new Settings(new Configuration(false)));
    JobId jobId = MRBuilderUtils.newJobId(0, 1, 1);
    for (int number = 0; number < TASKS; number++) {
      TaskAttemptId id =
          MRBuilderUtils.newTaskAttemptId(MRBuilderUtils.newTaskId(jobId, number, TaskType.MAP), 0);
      answers.put("getTask", task(id, number >= TASKS - RUNNING));
      backups.tasks.start(id);
      backups.tasks.report(id, 0, 1000);
      backups.tasks.report(id, 0.2f, 20_000);
      if (number % RUNNING == 0) {
        backups.tasks.update(20_000);
      }
    }

    calls = 0;
    backups.scan(20_000);
    assertTrue(calls + " calls", calls < 10 * RUNNING);
    List<Stage> stages = backups.tasks.stages(backups.tasks.update(20_000), 20_000);
    assertEquals(RUNNING, stages.get(1).running.size());
    assertEquals(Recent.KEPT, stages.get(1).finished.size());
    assertEquals(Recent.KEPT, stages.get(1).firstReports.size());
  }

  private Task task(TaskAttemptId id, boolean isRunning) {
    Map<String, Object> attempt = new HashMap<>();
    attempt.put("getState", isRunning ? TaskAttemptState.RUNNING : TaskAttemptState.SUCCEEDED);
    attempt.put("isFinished", !isRunning);
    attempt.put("getLaunchTime", 0L);
    attempt.put("getFinishTime", 100_000L);
    Map<String, Object> task = new HashMap<>();
    task.put("getID", id.getTaskId());
    task.put("getAttempt", answering(TaskAttempt.class, attempt));
    task.put("getAttempts", Collections.singletonMap(id, task.get("getAttempt")));
    return answering(Task.class, task);
  }

  /** Mockito would keep every call. */
  private <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type},
        (self, method, arguments) -> {
          calls++;
          return answers.get(method.getName());
        }));
  }
}
