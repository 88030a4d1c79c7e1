package fairhop.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonList;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.junit.After;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.mockito.Mockito;

/** Tests orders of events that a live cluster cannot be made to repeat. */
@RunWith(Parameterized.class)
public class ProcessorTest {
  private static final String ON_A =
      "{'tenant': 'mallory', 'mode': 'quarantine', 'nodes': 1, 'hosts': ['a'], 'enforce': true}";

  @org.junit.Rule public final TemporaryFolder folder = new TemporaryFolder();
  @Parameterized.Parameter public String scheduler;

  private final Log log = new Log();
  private final long withheldBefore = ProcessState.STATUS.getWithheld();
  private long expectedErrors = ProcessState.STATUS.getErrors();
  private Cluster cluster;
  private MockAM master;

  @Parameterized.Parameters(name = "{0}")
  public static List<String> schedulers() {
    return asList("capacity", "fair");
  }

  @After
  public void stop() {
    cluster.manager.stop();
    assertEquals(String.valueOf(log.lastError), expectedErrors, ProcessState.STATUS.getErrors());
  }

  @Test
  public void theBlacklistIsInPlaceBeforeTheSchedulerSeesTheAsks() throws Exception {
    start();
    cluster.rules(ON_A);
    // Refused by the next processor, so whatever is in place did not come through it.
    assertThrows(YarnException.class, () -> call(ask("*", 1, 1 << 20, true)));
    assertEquals("[b, c]", blacklist());
  }

  @Test
  public void removalsOpenNothing() throws Exception {
    start();
    cluster.rules(ON_A);
    call(ask("*", 3, 1024, true));
    edit(asList("b"), asList("a", "b", "c"));
    assertEquals(asList("a", "a", "a"), collect());
    assertEquals(0, withheld());
  }

  @Test
  public void aWaitingAmIsRestrictedAndFollowsTheRules() throws Exception {
    start();
    cluster.rules(ON_A);
    RMApp second = cluster.submit("mallory", false);
    MockRM.waitForAttemptScheduled(second, cluster.manager);
    cluster.manager.drainEvents();
    synchronized (cluster.processor) { // So that no poll learns of the new node.
      cluster.join("new");
      cluster.heartbeat("b", "new");
    }
    assertEquals(0, node("b").getNumContainers() + node("new").getNumContainers());
    cluster.rules(ON_A.replace("'a'", "'new'"));
    cluster.heartbeat("a", "b", "new");
    assertEquals(1, node("new").getNumContainers());
  }

  @Test
  public void liftingARuleLeavesTheAmsOwnBlacklist() throws Exception {
    start();
    cluster.join("d", "e");
    edit(asList("b", "c", "/rack"), emptyList());
    cluster.rules(ON_A);
    edit(asList("d", "a"), asList("c"));
    assertEquals("[/rack, a, b, c, d, e]", blacklist());
    cluster.rules(ON_A.replace("'a'", "'b'"));
    call();
    assertEquals("[/rack, a, b, c, d, e]", blacklist());
    cluster.rules();
    call();
    assertEquals("[/rack, a, b, d]", blacklist());
    assertEquals(1, log.count("no longer confines"));
  }

  @Test
  public void anInheritedBlacklistIsNotTakenForTheNextAmsOwn() throws Exception {
    start();
    cluster.rules(ON_A);
    edit(asList("b"), emptyList());
    RMApp app = cluster.manager.getRMContext().getRMApps().values().iterator().next();
    cluster.nodes.get("a")
        .nodeHeartbeat(master.getApplicationAttemptId(), 1, ContainerState.COMPLETE);
    cluster.manager.waitForState(app.getApplicationId(), RMAppState.ACCEPTED);
    master = cluster.launch(app, "a");
    call();
    assertEquals("[b, c]", blacklist());
    cluster.rules();
    call();
    assertEquals("[b]", blacklist());
  }

  @Test
  public void aContainerOnANewNodeIsWithheldAndComesElsewhere() throws Exception {
    start();
    cluster.rules(ON_A);
    call(ask("*", 1, 1024, true));
    cluster.join("new");
    cluster.heartbeat("new");
    assertEquals(1, node("new").getNumContainers());
    assertEquals(emptyList(), call().getAllocatedContainers());
    assertEquals(0, node("new").getNumContainers());
    cluster.processor.refresh();
    assertEquals(asList("a"), collect());
    assertEquals("[b, c, new]", blacklist());
    assertEquals(1, withheld());
  }

  @Test
  public void aCallLearnsOfANewNodeWithoutAPoll() throws Exception {
    start();
    cluster.rules(ON_A);
    synchronized (cluster.processor) {
      cluster.join("new");
      callUntil(new ArrayList<>(), () -> blacklist().equals("[b, c, new]"));
    }
  }

  @Test
  public void aWithheldStrictRequestStaysStrict() throws Exception {
    start();
    call(ask("b", 1, 1024, true), ask("/default-rack", 1, 1024, false), ask("*", 1, 1024, false));
    cluster.heartbeat("b");
    cluster.rules(ON_A);
    assertEquals(emptyList(), collect());
    assertEquals(1, withheld());
    cluster.rules();
    assertEquals(asList("b"), collect());
  }

  @Test
  public void aMisplacedContainerAllocatedDuringTheCallIsAskedForAgain() throws Exception {
    start();
    call(ask("*", 2, 5120, true));
    cluster.heartbeat("b");
    AllocateResponse response = call();
    cluster.rules(ON_A.replace("'a'", "'a', 'c'"));
    Layout layout = new Layout(ProcessState.STATUS.file.reread(),
        new Nodes(cluster.manager.getRMContext()), true);
    new Withholder(cluster.scheduler(), ProcessState.STATUS)
        .withholdAfter(layout.allowListFor("mallory"), cluster.attempt(master), response);
    assertEquals(emptyList(), response.getAllocatedContainers());
    assertEquals(0, node("b").getNumContainers());
    cluster.manager.drainEvents();
    call();
    assertEquals(asList("a", "c"), collect());
  }

  @Test
  public void aWithheldSchedulingRequestIsRestored() throws Exception {
    scheduler = "capacity"; // Fair takes none.
    start(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler");
    master.allocate(emptyList(), singletonList(SchedulingRequest.newBuilder()
        .priority(Priority.newInstance(1)).allocationRequestId(7).allocationTags(singleton("t"))
        .executionType(ExecutionTypeRequest.newInstance())
        .resourceSizing(ResourceSizing.newInstance(1, Resource.newInstance(1024, 1))).build()),
        emptyList());
    cluster.heartbeat("b");
    cluster.rules(ON_A);
    assertEquals(asList("a"), collect());
    assertEquals(1, withheld());
  }

  @Test
  public void withheldOpportunisticContainersAreAllAskedForAgain() throws Exception {
    start(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, "true",
        YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS, "20");
    cluster.join("d"); // Only a node's first heartbeat can offer a queue, and a has sent that.
    cluster.rules(ON_A.replace("'a'", "'d'"));
    ResourceRequest ask = ask("*", 5, 1024, true);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    List<Container> given = new ArrayList<>(call(ask).getAllocatedContainers());
    synchronized (cluster.processor) { // With no poll, and as many nodes, it misses the new one.
      cluster.nodes.get("c").nodeHeartbeat(false);
      cluster.join("new");
      offerQueue("new", 3);
      callUntil(given, () -> withheld() == 3);
    }
    cluster.processor.refresh();
    offerQueue("b", 100);
    offerQueue("d", 100);
    callUntil(given, () -> given.size() >= 5);
    assertEquals(5, given.size());
    given.forEach(container -> assertEquals("d", container.getNodeId().getHost()));
    assertEquals(3, withheld());
  }

  @Test
  public void aReservationOnABarredNodeIsDropped() throws Exception {
    start();
    MockAM other = cluster.start("alice", "b", false);
    call(ask("*", 1, Cluster.NODE_MB, true));
    cluster.heartbeat("b");
    assertNotNull(node("b").getReservedContainer());
    cluster.rules(ON_A.replace("'a'", "'c'"));
    call();
    assertNull(node("b").getReservedContainer());
    assertEquals(asList("c"), collect());
    master = other;
    call();
    assertEquals("[c]", blacklist());
  }

  @Test
  public void twoNodeManagersOfOneHostAreOneNodeUnlessNamesHavePorts() throws Exception {
    start();
    cluster.join("a:2");
    cluster.rules(ON_A);
    call(ask("*", 2, 5120, true));
    assertEquals(asList("a", "a"), collect());
    assertEquals(false, ProcessState.STATUS.isNodeNamesHavePorts());
    cluster.manager.stop();

    start(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, "true");
    cluster.join("a:2");
    cluster.rules(ON_A.replace("'a'", "'a:2'"));
    call();
    assertEquals("[a, a:1, b, b:1, c, c:1]", blacklist());
    assertEquals(true, ProcessState.STATUS.isNodeNamesHavePorts());
  }

  @Test
  public void eachPartitionHasAQuarantinedNodeAndAnUnhealthyNodeIsInNone() throws Exception {
    start(YarnConfiguration.NODE_LABELS_ENABLED, "true");
    cluster.manager.getRMContext().getNodeLabelManager()
        .addToCluserNodeLabelsWithDefaultExclusivity(singleton("gpu"));
    cluster.manager.getRMContext().getNodeLabelManager().replaceLabelsOnNode(
        Collections.singletonMap(cluster.nodes.get("c").getNodeId(), singleton("gpu")));
    cluster.rules(ON_A);
    call();
    assertEquals("[b]", blacklist());
    cluster.nodes.get("b").nodeHeartbeat(false);
    cluster.manager.drainEvents();
    cluster.processor.refresh();
    call();
    assertEquals("[]", blacklist());
  }

  @Test
  public void aQuarantinedUserWaitsForTheNodesToRegisterAndOthersDoNot() throws Exception {
    start(SettingNames.SETTLE, "3600");
    cluster.rules(ON_A, "{'tenant': '*', 'mode': 'cap', 'nodes': '100%', 'enforce': true}");
    call();
    assertEquals("[a, b, c]", blacklist());
    master = cluster.start("alice", "b", false);
    call();
    assertEquals("[a]", blacklist());
  }

  @Test
  public void aMisspeltSettingIsLogged() throws Exception {
    start("fairhop.containment.settle", "5");
    assertTrue(log.count("'fairhop.containment.settle' is not a setting") > 0);
    assertEquals(log.count("'fairhop.containment.settle'"), log.count("is not a setting"));
  }

  @Test
  public void anErrorInsideLeavesTheCallToTheScheduler() throws Exception {
    start();
    cluster.rules(ON_A);
    AllocateRequest request = Mockito.spy(AllocateRequest.newInstance(
        0, 0, singletonList(ask("*", 1, 1024, true)), emptyList(), null));
    Mockito.doThrow(new NoSuchMethodError("a later Hadoop")).doReturn(null)
        .when(request).getResourceBlacklistRequest();
    master.allocate(request);
    expectedErrors++;
    assertEquals(asList("a"), collect());
  }

  @Test
  public void anApplicationIsForgottenOnceItIsKilled() throws Exception {
    start();
    call();
    assertEquals(0, cluster.processor.applicationsKept());
    cluster.rules(ON_A);
    call();
    assertEquals(1, cluster.processor.applicationsKept());
    cluster.manager.killApp(master.getApplicationAttemptId().getApplicationId());
    cluster.manager.waitForState(master.getApplicationAttemptId().getApplicationId(),
        RMAppState.KILLED);
    cluster.processor.refresh();
    assertEquals(0, cluster.processor.applicationsKept());
  }

  private void start(String... settings) throws Exception {
    cluster = new Cluster(scheduler, folder.newFolder().toPath(), settings);
    cluster.join("a", "b", "c");
    master = cluster.start("mallory", "a", true);
  }

  private static ResourceRequest ask(String place, int count, int memory, boolean relax) {
    return ResourceRequest.newInstance(
        Priority.newInstance(1), place, Resource.newInstance(memory, 1), count, relax);
  }

  private AllocateResponse call(ResourceRequest... asks) throws Exception {
    return master.allocate(asList(asks), emptyList());
  }

  private void edit(List<String> additions, List<String> removals) throws Exception {
    master.allocate(AllocateRequest.newInstance(0, 0, emptyList(), emptyList(),
        ResourceBlacklistRequest.newInstance(additions, removals)));
  }

  /** Returns the hosts of the containers that arrive, and checks that no completion is reported. */
  private List<String> collect() throws Exception {
    List<String> hosts = new ArrayList<>();
    List<String> lastFirst = new ArrayList<>(cluster.nodes.keySet());
    Collections.reverse(lastFirst);
    for (int round = 0; round < 6; round++) {
      AllocateResponse response = call();
      response.getAllocatedContainers().forEach(each -> hosts.add(each.getNodeId().getHost()));
      assertEquals(emptyList(), response.getCompletedContainersStatuses());
      cluster.heartbeat(lastFirst.toArray(new String[0]));
    }
    Collections.sort(hosts);
    return hosts;
  }

  private void offerQueue(String name, int length) throws Exception {
    OpportunisticContainersStatus status = OpportunisticContainersStatus.newInstance();
    status.setOpportQueueCapacity(length);
    cluster.nodes.get(name).nodeHeartbeat(status, true);
    cluster.manager.drainEvents();
  }

  private void callUntil(List<Container> given, BooleanSupplier isDone) throws Exception {
    for (int tries = 0; !isDone.getAsBoolean(); tries++) {
      assertTrue("gave up waiting", tries < 1500);
      Thread.sleep(20);
      given.addAll(call().getAllocatedContainers());
    }
  }

  private String blacklist() {
    return new TreeSet<>(cluster.attempt(master).getBlacklistedNodes()).toString();
  }

  private SchedulerNode node(String name) {
    return cluster.manager.getResourceScheduler()
        .getSchedulerNode(cluster.nodes.get(name).getNodeId());
  }

  private long withheld() {
    return ProcessState.STATUS.getWithheld() - withheldBefore;
  }
}
