package fairhop.mapreduce;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.api.records.JobId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptStatusUpdateEvent.TaskAttemptStatus;
import org.apache.hadoop.mapreduce.v2.app.speculate.Speculator;
import org.apache.hadoop.mapreduce.v2.app.speculate.SpeculatorEvent;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.util.Daemon;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs LATE in MapReduce's ApplicationMaster. Name it in
 * yarn.app.mapreduce.am.job.speculator.class.
 *
 * <p>All work is done on the dispatcher's thread, so no task changes its state during a scan.
 */
public final class LateSpeculator extends AbstractService implements Speculator {
  private static final Logger LOG = LoggerFactory.getLogger(LateSpeculator.class);

  private final Configuration conf;
  private final AppContext context;
  private final Map<TaskType, Backups> backups = new EnumMap<>(TaskType.class);
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemon::new);
  private Settings settings;
  private boolean isOff;

  /** Asks for a scan. It has the type of the only event that belongs to no task. */
  static final class Scan extends SpeculatorEvent {
    Scan(JobId job, long now) {
      super(job, now);
    }
  }

  /** The ApplicationMaster calls this. */
  public LateSpeculator(Configuration conf, AppContext context) {
    super(LateSpeculator.class.getName());
    this.conf = conf;
    this.context = context;
  }

  @Override
  public synchronized void handle(SpeculatorEvent event) {
    try {
      if (!isOff) {
        dispatch(event);
      }
    } catch (RuntimeException | LinkageError error) { // The dispatcher would end the job.
      isOff = true;
      LOG.error("fairhop: The speculator failed. The job goes on without more backups.", error);
    }
  }

  @Override
  public void handleAttempt(TaskAttemptStatus status) {
    handle(new SpeculatorEvent(status, context.getClock().getTime()));
  }

  @Override
  protected synchronized void serviceStop() {
    isOff = true;
    timer.shutdownNow();
  }

  private void dispatch(SpeculatorEvent event) {
    if (event instanceof Scan) {
      // Every report from before this time has been handled, however long the queue is.
      backups.values().forEach(each -> each.scan(event.getTimestamp()));
      scanLater(event.getJobID());
    } else if (event.getType() == EventType.JOB_CREATE) { // Never sent for an uber job.
      begin(event.getJobID());
    } else {
      follow(event);
    }
  }

  private void begin(JobId job) {
    settings = new Settings(conf);
    for (TaskType type : TaskType.values()) {
      if (settings.isOn(type)) {
        backups.put(type, new Backups(context.getJob(job), type, settings));
      }
    }
    LOG.info("fairhop: LATE speculates on {} tasks, after {} s.", backups.keySet(),
        Math.round(settings.patience));
    scanLater(job);
  }

  private void follow(SpeculatorEvent event) {
    TaskAttemptStatus status = event.getReportedStatus();
    // An attempt that ends without ever reporting has a status with no id.
    TaskId task = status == null || status.id == null ? event.getTaskID() : status.id.getTaskId();
    Backups ofType = task == null ? null : backups.get(task.getTaskType());
    if (ofType == null) {
      return;
    }
    if (event.getType() == EventType.TASK_CONTAINER_NEED_UPDATE) {
      ofType.tasks.needContainers(task, event.containersNeededChange());
    } else if (event.getType() == EventType.ATTEMPT_START) {
      ofType.launched(status.id);
    } else if (event.getType() == EventType.ATTEMPT_STATUS_UPDATE) {
      ofType.tasks.report(status.id, status.progress, event.getTimestamp());
    }
  }

  private void scanLater(JobId job) {
    Runnable ask =
        () -> context.getEventHandler().handle(new Scan(job, context.getClock().getTime()));
    timer.schedule(ask, settings.scanMillis, TimeUnit.MILLISECONDS);
  }
}
