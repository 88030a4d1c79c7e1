package fairhop.yarn;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import javax.management.JMException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each user's containers on the nodes that the containment file allows it. Name this class in
 * yarn.resourcemanager.application-master-service.processors.
 *
 * <p>Whatever goes wrong here, a call still reaches the scheduler. That includes a LinkageError,
 * which is how a release of Hadoop with other internals would show.
 */
public final class ContainmentProcessor implements ApplicationMasterServiceProcessor {
  private static final Logger LOG = LoggerFactory.getLogger(ContainmentProcessor.class);
  private static final Set<RMAppState> ENDED =
      EnumSet.of(RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED);

  private final Status status = ProcessState.STATUS;
  private final Map<ApplicationId, TrackedApplication> applications = new ConcurrentHashMap<>();
  private final PendingAms pendingAms = new PendingAms();
  private ApplicationMasterServiceProcessor next;
  private RMContext context;
  private RulesFile file;
  private LayoutTracker layouts;
  private Preemption preemption;

  @Override
  public void init(ApplicationMasterServiceContext given, ApplicationMasterServiceProcessor next) {
    this.next = next;
    try {
      context = (RMContext) given;
      Configuration conf = context.getYarnConfiguration();
      SettingNames.logUnknown(conf, LOG);
      String path = conf.getTrimmed(SettingNames.FILE, "");
      // Reuse the previous processor's file if possible, since it has the last good rules.
      file = status.file.path.equals(path) ? status.file : new RulesFile(path);
      layouts = new LayoutTracker(context, new RegistrationWait(conf), status);
      preemption = new Preemption(context, layouts, status);
      status.file = file;
      status.ports =
          conf.getBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, false);
      LOG.info("fairhop: containment follows '{}'; no file there means no rules", path);
      refresh();
      ProcessState.register(this);
      EventHandler<RMAppAttemptEvent> onAttempt = this::restrictNewAm;
      EventHandler<SchedulerEvent> onNode = this::closeNewNode;
      context.getDispatcher().register(RMAppAttemptEventType.class, onAttempt);
      context.getDispatcher().register(SchedulerEventType.class, onNode);
    } catch (JMException | RuntimeException | LinkageError error) {
      status.failed("start", error);
    }
  }

  @Override
  public void registerApplicationMaster(ApplicationAttemptId id,
      RegisterApplicationMasterRequest request, RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    next.registerApplicationMaster(id, request, response);
  }

  @Override
  public void allocate(ApplicationAttemptId id, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    TrackedApplication application = null;
    try {
      application = prepare(id, request);
    } catch (RuntimeException | LinkageError error) {
      status.failed("apply the rules to " + id, error);
    }
    if (application != null && application.isConfined()) {
      Lock betweenRounds = preemption.betweenRounds();
      betweenRounds.lock();
      try {
        next.allocate(id, request, response);
      } finally {
        betweenRounds.unlock();
      }
    } else {
      next.allocate(id, request, response);
    }
    try {
      if (application != null) {
        application.afterAllocate(response);
      }
    } catch (RuntimeException | LinkageError error) {
      status.failed("check the new containers of " + id, error);
    }
  }

  @Override
  public void finishApplicationMaster(ApplicationAttemptId id,
      FinishApplicationMasterRequest request, FinishApplicationMasterResponse response) {
    next.finishApplicationMaster(id, request, response);
  }

  /** Rereads the file and the nodes, and forgets the applications that have ended. */
  synchronized void refresh() {
    try {
      layouts.update(file.reread());
      pendingAms.follow(layouts.layout());
      applications.keySet().removeIf(this::hasEnded);
    } catch (RuntimeException | Error error) { // If this escaped, the polling would stop.
      status.failed("read the rules and the nodes", error);
    }
    try {
      preemption.follow(layouts.layout());
    } catch (ReflectiveOperationException | RuntimeException | Error error) {
      status.failed("keep confined users from preempting others", error);
    }
  }

  int applicationsKept() {
    return applications.size();
  }

  /** Restricts a new attempt, just after the ResourceManager has asked for its AM container. */
  private void restrictNewAm(RMAppAttemptEvent event) {
    try {
      if (event.getType() == RMAppAttemptEventType.ATTEMPT_ADDED) {
        SchedulerApplicationAttempt attempt = ((AbstractYarnScheduler<?, ?>) context.getScheduler())
            .getApplicationAttempt(event.getApplicationAttemptId());
        if (attempt != null) {
          pendingAms.add(attempt, layouts.layout());
          if (layouts.layout().confines(attempt.getUser())) {
            Preemption.delayStarvationCheck(attempt);
          }
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
      // If this escaped, the dispatcher would stop the ResourceManager.
      status.failed("restrict the ApplicationMaster of " + event.getApplicationAttemptId(), error);
    }
  }

  /** Bars a new node to confined AMs. Its heartbeats use this same thread, and so come later. */
  private void closeNewNode(SchedulerEvent event) {
    try {
      if (event instanceof NodeAddedSchedulerEvent) {
        NodeId node = ((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID();
        pendingAms.join(status.ports ? node.toString() : node.getHost());
      }
    } catch (RuntimeException | LinkageError error) {
      status.failed("close a new node to the waiting ApplicationMasters", error);
    }
  }

  /** Applies the rules before an allocate call. Returns null if there is nothing to apply. */
  private TrackedApplication prepare(ApplicationAttemptId id, AllocateRequest request) {
    Layout now = layouts == null ? null : layouts.layout();
    if (now == null || !(now.hasRules() || applications.containsKey(id.getApplicationId()))) {
      return null;
    }
    AbstractYarnScheduler<?, ?> scheduler = (AbstractYarnScheduler<?, ?>) context.getScheduler();
    SchedulerApplicationAttempt attempt = scheduler.getApplicationAttempt(id);
    if (attempt == null || !attempt.getApplicationAttemptId().equals(id)) {
      return null; // The scheduler ignores an attempt that has ended.
    }
    TrackedApplication application = applications.computeIfAbsent(id.getApplicationId(),
        key -> new TrackedApplication(attempt.getUser(), new Withholder(scheduler, status)));
    application.beforeAllocate(layouts.freshLayout(), attempt, request);
    return application;
  }

  private boolean hasEnded(ApplicationId id) {
    RMApp app = context.getRMApps().get(id);
    return app == null || ENDED.contains(app.getState());
  }
}
