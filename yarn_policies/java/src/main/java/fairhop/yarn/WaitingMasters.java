package fairhop.yarn;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptySet;
import static java.util.Collections.singletonList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;

/**
 * Fences the ApplicationMasters that have no container yet. They are placed before any allocate
 * call, by a blacklist of their own, and one master on a node is enough to hold up a wide job.
 */
final class WaitingMasters {
  private final Map<SchedulerApplicationAttempt, Fence> fences = new HashMap<>();
  private final Set<String> joining = new HashSet<>(); // Nodes that no layout has yet.

  /** Also without rules, as one may come while the master waits. */
  synchronized void add(SchedulerApplicationAttempt attempt, Layout layout) {
    if (waits(attempt)) {
      fences.put(attempt, impose(attempt, layout, emptySet()));
    }
  }

  /** A master cannot be withheld, so a new node is closed before its first heartbeat. */
  synchronized void join(String node) {
    joining.add(node);
    fences.forEach((attempt, fence) -> {
      if (fence.confines) {
        attempt.getAppSchedulingInfo()
            .updatePlacesBlacklistedBySystem(singletonList(node), emptyList());
      }
    });
  }

  synchronized void follow(Layout layout) {
    Set<String> joined = new HashSet<>(joining);
    if (!joined.isEmpty()) {
      joining.removeAll(new HashSet<>(layout.pools.names));
    }
    boolean anyArrived = joining.size() < joined.size();
    fences.keySet().removeIf(attempt -> !waits(attempt));
    fences.replaceAll((attempt, fence) -> {
      if (fence.layout == layout && !anyArrived) {
        return fence;
      }
      Set<String> before = fence.barred();
      before.addAll(fence.confines ? joined : emptySet());
      return impose(attempt, layout, before);
    });
  }

  private static boolean waits(SchedulerApplicationAttempt attempt) {
    return !attempt.isStopped() && attempt.isWaitingForAMContainer();
  }

  /** A lift also frees a node that YARN had barred for a failed master, which is only a hint. */
  private Fence impose(SchedulerApplicationAttempt attempt, Layout layout, Set<String> before) {
    Fence fence = layout.fenceFor(attempt.getUser());
    Set<String> barred = fence.barred();
    barred.addAll(fence.confines ? joining : emptySet());
    AppSchedulingInfo info = attempt.getAppSchedulingInfo();
    info.updatePlacesBlacklistedBySystem(new ArrayList<>(barred), emptyList());
    for (String name : before) {
      if (!barred.contains(name)) {
        info.updatePlacesBlacklistedBySystem(emptyList(), singletonList(name));
      }
    }
    return fence;
  }
}
