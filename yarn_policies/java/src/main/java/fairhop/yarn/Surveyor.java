package fairhop.yarn;

import org.apache.hadoop.yarn.server.resourcemanager.RMContext;

/** Keeps the layout in step with the rules and the nodes. */
final class Surveyor {
  // After a survey, allocate calls start none for this many times as long as it took. Else every
  // call would, while thousands of nodes register.
  private static final int REST = 4;

  private final RMContext context;
  private final Settling settling;
  private final Status status;
  private volatile Layout layout;
  private volatile int counted;
  private volatile long restUntil = System.nanoTime();

  Surveyor(RMContext context, Settling settling, Status status) {
    this.context = context;
    this.settling = settling;
    this.status = status;
  }

  /** Null until a survey has succeeded. It is a new object only when something has changed. */
  Layout layout() {
    return layout;
  }

  /** Does not wait for the next poll to learn of a new node, which no blacklist has yet. */
  Layout freshLayout() {
    if (isDue()) {
      synchronized (this) {
        if (isDue()) {
          survey(layout.saved);
        }
      }
    }
    return layout;
  }

  synchronized void survey(RulesFile.Saved saved) {
    long began = System.nanoTime();
    int count = context.getScheduler().getNumClusterNodes();
    Nodes nodes = new Nodes(context);
    boolean settled = settling.isOver(nodes.names.size(), began);
    if (layout == null || layout.saved != saved || layout.settled != settled
        || !layout.nodes.sameAs(nodes)) {
      layout = new Layout(saved, nodes, settled);
    }
    counted = count;
    status.ports = nodes.havePorts(status.ports);
    status.digest = saved.digest;
    long ended = System.nanoTime();
    restUntil = ended + REST * (ended - began);
  }

  private boolean isDue() {
    return context.getScheduler().getNumClusterNodes() != counted
        && System.nanoTime() - restUntil >= 0;
  }
}
