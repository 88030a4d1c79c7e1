package fairhop.yarn;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.scheduler.OpportunisticContainerContext;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The backstop: takes back what one application was given outside its fence, before its master
 * hears of it. A master asks only once, so each request goes back to the scheduler.
 */
final class Strays {
  private static final int MOST_REMEMBERED = 10_000;
  private static final boolean IS_HADOOP_3 = ResourceRequest.class
      .getResource("/org/apache/hadoop/yarn/api/records/SchedulingRequest.class") != null;

  private final AbstractYarnScheduler<?, ?> scheduler;
  private final Status status;
  private final Set<ContainerId> unheardOf = new LinkedHashSet<>();

  Strays(AbstractYarnScheduler<?, ?> scheduler, Status status) {
    this.scheduler = scheduler;
    this.status = status;
  }

  /** Before the call, while the scheduler still has each container's request and restores it. */
  void recall(Fence fence, SchedulerApplicationAttempt attempt) {
    // A reservation on a blacklisted node is never filled, and keeps everyone else off the node.
    for (RMContainer reserved : attempt.getReservedContainers()) {
      if (!fence.admits(reserved.getReservedNode())) {
        release(reserved);
      }
    }
    if (!fence.confines) {
      return;
    }
    for (RMContainer container : attempt.getLiveContainers()) {
      if (container.getState() == RMContainerState.ALLOCATED
          && !fence.admits(container.getAllocatedNode())
          // Else it only stands for the growth of a container that already runs.
          && container.getAllocatedSchedulerKey().getContainerToUpdate() == null) {
        tryTo(container.getContainerId(), () -> restoreIfTheSchedulerWillNot(container, attempt));
        withhold(container);
      }
    }
  }

  /** After the call, for what was allocated during it. */
  void intercept(Fence fence, SchedulerApplicationAttempt attempt, AllocateResponse response) {
    if (!unheardOf.isEmpty()) { // A master may count an ending against a container that it has.
      List<ContainerStatus> ended = new ArrayList<>(response.getCompletedContainersStatuses());
      if (ended.removeIf(each -> unheardOf.remove(each.getContainerId()))) {
        response.setCompletedContainersStatuses(ended);
      }
    }
    if (!fence.confines) {
      return;
    }
    List<Container> kept = new ArrayList<>();
    List<Container> strays = new ArrayList<>();
    for (Container container : response.getAllocatedContainers()) {
      (fence.admits(container.getNodeId()) ? kept : strays).add(container);
    }
    if (strays.isEmpty()) {
      return;
    }
    // The node's NMToken stays: it is sent only once, and starts nothing without a container's.
    response.setAllocatedContainers(kept);
    for (Container stray : strays) {
      RMContainer container = scheduler.getRMContainer(stray.getId());
      if (container != null) {
        withhold(container);
      }
      String partition = container == null ? "" : container.getNodeLabelExpression();
      tryTo(stray.getId(), () -> askAgain(stray, partition, attempt));
    }
  }

  /** A master must not gain a stray by making its request impossible to restore. */
  private void tryTo(ContainerId stray, Runnable restore) {
    try {
      restore.run();
    } catch (RuntimeException error) {
      status.failed("ask again for the withheld " + stray, error);
    }
  }

  private void withhold(RMContainer container) {
    unheardOf.add(container.getContainerId());
    if (unheardOf.size() > MOST_REMEMBERED) {
      unheardOf.remove(unheardOf.iterator().next());
    }
    release(container);
    status.withheld(container.getContainerId(), container.getAllocatedNode());
  }

  private void release(RMContainer container) {
    ContainerStatus why = SchedulerUtils.createAbnormalContainerStatus(
        container.getContainerId(), "fairhop: the node is outside the user's containment");
    scheduler.completedContainer(container, why, RMContainerEventType.KILL);
  }

  private static void restoreIfTheSchedulerWillNot(
      RMContainer container, SchedulerApplicationAttempt attempt) {
    if (IS_HADOOP_3 && Hadoop3.hasRequest(container)) {
      Hadoop3.restoreSchedulingRequest(container, attempt);
    } else if (IS_HADOOP_3) {
      askAgain(container.getContainer(), container.getNodeLabelExpression(), attempt);
    }
  }

  /** For a container whose request is forgotten. This asks for one like it, on any node. */
  private static void askAgain(
      Container stray, String partition, SchedulerApplicationAttempt attempt) {
    ResourceRequest ask = ResourceRequest.newInstance(stray.getPriority(), ResourceRequest.ANY,
        Resources.clone(stray.getResource()), 1, true, partition,
        ExecutionTypeRequest.newInstance(stray.getExecutionType(), true));
    ask.setAllocationRequestId(stray.getAllocationRequestId());
    SchedulerRequestKey key = SchedulerRequestKey.create(ask);
    List<ResourceRequest> asks = Collections.singletonList(ask);
    if (stray.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
      OpportunisticContainerContext context = attempt.getOpportunisticContainerContext();
      ask.setNumContainers(1 + outstanding(context, key, ask));
      context.addToOutstandingReqs(asks);
      return;
    }
    AppSchedulingInfo pending = attempt.getAppSchedulingInfo();
    if (attempt.getOutstandingAsksCount(key) > 0) { // Those that still wait stay as strict.
      ask.setRelaxLocality(pending.canDelayTo(key, ResourceRequest.ANY));
    }
    pending.updateResourceRequests(asks, true);
  }

  private static int outstanding(
      OpportunisticContainerContext context, SchedulerRequestKey key, ResourceRequest ask) {
    Map<?, ?> bySize = context.getOutstandingOpReqs().get(key);
    Object waiting = bySize == null ? null : bySize.get(ask.getCapability());
    if (waiting == null) {
      return 0;
    }
    try {
      Method request = waiting.getClass().getDeclaredMethod("getRequest");
      request.setAccessible(true); // Hadoop 2 keeps the class to itself.
      return ((ResourceRequest) request.invoke(waiting)).getNumContainers();
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
