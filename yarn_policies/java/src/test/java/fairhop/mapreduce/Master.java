package fairhop.mapreduce;

import java.util.Deque;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryEventHandler;
import org.apache.hadoop.mapreduce.v2.api.records.Phase;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.MRApp;
import org.apache.hadoop.mapreduce.v2.app.client.ClientService;
import org.apache.hadoop.mapreduce.v2.app.job.Job;
import org.apache.hadoop.mapreduce.v2.app.job.JobStateInternal;
import org.apache.hadoop.mapreduce.v2.app.job.Task;
import org.apache.hadoop.mapreduce.v2.app.job.TaskAttempt;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptContainerAssignedEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptEventType;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptStatusUpdateEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptStatusUpdateEvent.TaskAttemptStatus;
import org.apache.hadoop.mapreduce.v2.app.job.impl.JobImpl;
import org.apache.hadoop.mapreduce.v2.app.rm.ContainerAllocator;
import org.apache.hadoop.mapreduce.v2.app.rm.ContainerAllocatorEvent;
import org.apache.hadoop.mapreduce.v2.util.MRBuilderUtils;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.DrainDispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.util.ControlledClock;

/** The real ApplicationMaster. A test moves its clock, places attempts, and reports for them. */
final class Master extends MRApp {
  private static final long EPOCH = 1_000_000;
  private static final Set<TaskAttemptState> ENDING =
      EnumSet.of(TaskAttemptState.KILLED, TaskAttemptState.FAILED);
  private static int folders; // One that has ended may still be clearing its own.

  final Configuration conf = new Configuration();
  Job job;

  private final Deque<TaskAttemptId> waiting = new ConcurrentLinkedDeque<>();
  private final ControlledClock clock;
  private int containers;
  private boolean writesHistory;

  Master(int maps, int reduces) {
    this(maps, reduces, "late-" + ++folders, 1, new ControlledClock());
  }

  /** One that writes its history, from which the next start recovers. */
  static Master recovering(int maps, int reduces, int startCount) {
    Master made = new Master(maps, reduces, "late", startCount, new ControlledClock());
    made.writesHistory = true;
    return made;
  }

  private Master(int maps, int reduces, String folder, int startCount, ControlledClock clock) {
    super(maps, reduces, false, folder, startCount == 1, startCount, clock, null);
    this.clock = clock;
    conf.set(MRJobConfig.MR_AM_JOB_SPECULATOR, "fairhop.mapreduce.LateSpeculator");
    conf.setInt(MRJobConfig.SPECULATIVE_RETRY_AFTER_NO_SPECULATE, Integer.MAX_VALUE);
    conf.setBoolean("mapred.mapper.new-api", true);
    conf.setBoolean("mapred.reducer.new-api", true);
    conf.set("mapreduce.output.fileoutputformat.outputdir", "target/" + folder + "/out");
    at(0);
  }

  Master begin() throws Exception {
    return begin(true, true);
  }

  Master begin(boolean onMaps, boolean onReduces) throws Exception {
    job = submit(conf, onMaps, onReduces);
    GenericTestUtils.waitFor(
        () -> ((JobImpl) job).getInternalState() == JobStateInternal.RUNNING, 10, 120_000);
    drain();
    return this;
  }

  Master at(int seconds) {
    clock.setTime(EPOCH + 1000L * seconds);
    return this;
  }

  /** Gives the longest waiting attempts a container each. */
  void place(String... hosts) {
    for (String host : hosts) {
      ContainerId id = ContainerId.newContainerId(getAttemptID(), ++containers);
      Container container = Container.newInstance(id, NodeId.newInstance(host, 1), host + ":2",
          Resource.newInstance(1024, 1), null, null);
      send(new TaskAttemptContainerAssignedEvent(waiting.remove(), container, null));
    }
  }

  void report(TaskAttemptId id, double progress) {
    report(id, progress, 0);
  }

  void report(TaskAttemptId id, double progress, long records) {
    TaskAttemptStatus status = new TaskAttemptStatus();
    status.id = id;
    status.progress = (float) progress;
    status.phase = Phase.MAP;
    status.stateString = "";
    status.counters = new Counters();
    status.counters.findCounter(TaskCounter.MAP_INPUT_RECORDS).setValue(records);
    send(new TaskAttemptStatusUpdateEvent(id, new AtomicReference<>(status)));
  }

  void finish(TaskAttemptId id) {
    send(new TaskAttemptEvent(id, TaskAttemptEventType.TA_DONE));
  }

  /** Returns how many attempts wait for a container afterwards. */
  int scan() {
    send(new LateSpeculator.Scan(job.getID(), clock.getTime()));
    return waiting();
  }

  int waiting() {
    drain();
    return waiting.size();
  }

  void send(Event<?> event) {
    getContext().getEventHandler().handle(event);
    drain();
  }

  TaskAttemptId map(int task, int attempt) {
    return id(TaskType.MAP, task, attempt);
  }

  TaskAttemptId reduce(int task, int attempt) {
    return id(TaskType.REDUCE, task, attempt);
  }

  Task task(TaskAttemptId id) {
    return job.getTask(id.getTaskId());
  }

  TaskAttempt attempt(TaskAttemptId id) {
    return task(id).getAttempt(id);
  }

  @Override
  protected Dispatcher createDispatcher() {
    return new DrainDispatcher();
  }

  @Override
  protected ContainerAllocator createContainerAllocator(ClientService client, AppContext context) {
    return new MRAppContainerAllocator() {
      @Override
      public void handle(ContainerAllocatorEvent event) {
        if (event.getType() == ContainerAllocator.EventType.CONTAINER_REQ) {
          waiting.add(event.getAttemptID());
        } else if (event.getType() == ContainerAllocator.EventType.CONTAINER_DEALLOCATE) {
          waiting.remove(event.getAttemptID());
        }
      }
    };
  }

  @Override
  protected EventHandler<JobHistoryEvent> createJobHistoryHandler(AppContext context) {
    return writesHistory ? new JobHistoryEventHandler(context, getStartCount()) : event -> {};
  }

  private TaskAttemptId id(TaskType type, int task, int attempt) {
    return MRBuilderUtils.newTaskAttemptId(
        MRBuilderUtils.newTaskId(job.getID(), task, type), attempt);
  }

  /** An attempt that was killed or has failed is cleaned up on another thread. */
  private void drain() {
    DrainDispatcher dispatcher = (DrainDispatcher) getDispatcher();
    do {
      dispatcher.await();
    } while (job.getTasks().values().stream().anyMatch(Master::isCleaningUp));
    dispatcher.await();
  }

  private static boolean isCleaningUp(Task task) {
    return task.getAttempts().values().stream()
        .anyMatch(each -> ENDING.contains(each.getState()) && !each.isFinished());
  }
}
