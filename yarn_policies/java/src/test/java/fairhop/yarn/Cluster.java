package fairhop.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** A real scheduler behind the processor, in this process. Nodes report only when told to. */
final class Cluster {
  static final int NODE_MB = 8192;

  final MockRM manager;
  final ContainmentProcessor processor;
  final ApplicationMasterServiceProcessor scheduling; // What comes after it.
  final Map<String, MockNM> nodes = new LinkedHashMap<>();
  final Path file;

  /** Wraps the processor, so that a test can reach it or bypass it. */
  public static final class Tap implements ApplicationMasterServiceProcessor {
    private static Tap newest;

    private final ContainmentProcessor processor = new ContainmentProcessor();
    private ApplicationMasterServiceProcessor next;

    @Override
    public void init(
        ApplicationMasterServiceContext context, ApplicationMasterServiceProcessor to) {
      next = to;
      newest = this;
      processor.init(context, to);
    }

    @Override
    public void registerApplicationMaster(ApplicationAttemptId id,
        RegisterApplicationMasterRequest request, RegisterApplicationMasterResponse response)
        throws IOException, YarnException {
      processor.registerApplicationMaster(id, request, response);
    }

    @Override
    public void allocate(ApplicationAttemptId id, AllocateRequest request,
        AllocateResponse response) throws YarnException {
      processor.allocate(id, request, response);
    }

    @Override
    public void finishApplicationMaster(ApplicationAttemptId id,
        FinishApplicationMasterRequest request, FinishApplicationMasterResponse response) {
      processor.finishApplicationMaster(id, request, response);
    }
  }

  /** Starts a ResourceManager. {@code settings} alternates names and values. */
  Cluster(String scheduler, Path folder, String... settings) {
    file = folder.resolve("containment.json");
    YarnConfiguration conf = new YarnConfiguration();
    Class<?> kind = scheduler.equals("fair") ? FairScheduler.class : CapacityScheduler.class;
    conf.set(YarnConfiguration.RM_SCHEDULER, kind.getName());
    conf.set(YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS, Tap.class.getName());
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    conf.set("yarn.scheduler.fair.user-as-default-queue", "false");
    conf.set(SettingNames.FILE, file.toString());
    conf.set(SettingNames.SETTLE, "0");
    for (int index = 0; index < settings.length; index += 2) {
      conf.set(settings[index], settings[index + 1]);
    }
    DefaultMetricsSystem.setMiniClusterMode(true);
    manager = new MockRM(conf);
    manager.start();
    processor = Tap.newest.processor;
    scheduling = Tap.newest.next;
  }

  /** Registers nodes, each named as host:port or as a host. */
  void join(String... names) throws Exception {
    for (String name : names) {
      nodes.put(name, manager.registerNode(name.contains(":") ? name : name + ":1", NODE_MB, 8));
    }
  }

  /** Writes the rules, which are JSON with ' for ", and has the processor read them. */
  void rules(String... rules) throws IOException {
    String text = "{'format': 'fairhop-containment', 'version': 1, 'salt': 'pepper', 'rules': ["
        + String.join(",", rules) + "]}";
    Path draft = Files.write(file.resolveSibling("draft"), text.replace('\'', '"').getBytes(UTF_8));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    processor.refresh();
  }

  /** Starts an application whose ApplicationMaster runs on {@code node}. */
  MockAM start(String user, String node, boolean keepContainers) throws Exception {
    return launch(submit(user, keepContainers), node);
  }

  RMApp submit(String user, boolean keepContainers) throws Exception {
    return submit(user, "default", keepContainers);
  }

  RMApp submit(String user, String queue, boolean keepContainers) throws Exception {
    return MockRMAppSubmitter.submit(manager, MockRMAppSubmissionData.Builder
        .createWithMemory(1024, manager).withUser(user).withQueue(queue).withMaxAppAttempts(2)
        .withKeepContainers(keepContainers).build());
  }

  MockAM launch(RMApp app, String node) throws Exception {
    MockRM.waitForAttemptScheduled(app, manager);
    update();
    return MockRM.launchAndRegisterAM(app, manager, nodes.get(node));
  }

  void heartbeat(String... names) throws Exception {
    update();
    for (String name : names) {
      nodes.get(name).nodeHeartbeat(true);
      manager.drainEvents();
    }
  }

  AbstractYarnScheduler<?, ?> scheduler() {
    return (AbstractYarnScheduler<?, ?>) manager.getResourceScheduler();
  }

  SchedulerApplicationAttempt attempt(MockAM master) {
    return scheduler().getApplicationAttempt(master.getApplicationAttemptId());
  }

  /** Updates the Fair Scheduler's demand, which it otherwise does only twice a second. */
  void update() {
    if (manager.getResourceScheduler() instanceof FairScheduler) {
      ((FairScheduler) manager.getResourceScheduler()).update();
    }
  }
}
