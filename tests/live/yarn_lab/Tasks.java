import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.RackResolver;
import org.apache.hadoop.yarn.util.Records;

/**
 * Runs jobs of shell commands for tasks.py, as the unmanaged ApplicationMaster of each.
 *
 * <p>Each line of its input is a Job as JSON. The first with a name starts that job, and each is
 * answered with the job's Progress.
 */
public class Tasks {
  private static final PrintStream ANSWERS = System.out;

  static {
    System.setOut(System.err); // Before log4j takes it.
  }

  private static final YarnConfiguration CONF = new YarnConfiguration();

  static class Job {
    String name, user, queue, command;
    int size; // Of a container, in vcores and in GB.
    int heartbeat; // Milliseconds between its calls to the scheduler.
    Map<String, Integer> tasks; // How many on each host and nowhere else, where "*" is any.
    List<String> unblock; // The hosts that it takes off its blacklist, in every call.
  }

  static class Progress {
    final List<String> hosts = new CopyOnWriteArrayList<>(); // Of each container that it started.
    volatile String app, error;
    volatile Double seconds; // From its submission to the end of its last task.
  }

  public static void main(String[] args) throws Exception {
    RackResolver.init(CONF);
    Gson gson = new Gson();
    Map<String, Progress> jobs = new HashMap<>();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      Job job = gson.fromJson(line, Job.class);
      ANSWERS.println(gson.toJson(jobs.computeIfAbsent(job.name, name -> start(job))));
    }
    System.exit(0);
  }

  private static Progress start(Job job) {
    Progress progress = new Progress();
    UserGroupInformation user = UserGroupInformation.createRemoteUser(job.user);
    new Thread(() -> {
      try {
        user.doAs((PrivilegedExceptionAction<Void>) () -> {
          long began = System.nanoTime();
          progress.app = submit(job, user).toString();
          run(job, progress, began);
          return null;
        });
      } catch (Exception error) {
        progress.error = error + ": " + error.getCause();
      }
    }).start();
    return progress;
  }

  private static ApplicationId submit(Job job, UserGroupInformation user) throws Exception {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(CONF);
      client.start();
      ApplicationSubmissionContext context =
          client.createApplication().getApplicationSubmissionContext();
      context.setUnmanagedAM(true);
      context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      context.setApplicationName(job.name);
      context.setQueue(job.queue);
      ApplicationId id = client.submitApplication(context);
      while (client.getAMRMToken(id) == null) {
        Thread.sleep(10);
      }
      user.addToken(client.getAMRMToken(id));
      return id;
    }
  }

  private static void run(Job job, Progress progress, long began) throws Exception {
    ApplicationMasterProtocol scheduler =
        ClientRMProxy.createRMProxy(CONF, ApplicationMasterProtocol.class);
    try (NMClient nodes = NMClient.createNMClient()) {
      nodes.setNMTokenCache(new NMTokenCache());
      nodes.cleanupRunningContainersOnStop(false);
      nodes.init(CONF);
      nodes.start();
      scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
      List<ResourceRequest> asks = requests(job);
      int left = job.tasks.values().stream().mapToInt(count -> count).sum();
      for (int responseId = 0; left > 0; asks = new ArrayList<>()) {
        Thread.sleep(responseId == 0 ? 0 : job.heartbeat);
        AllocateResponse response = scheduler.allocate(AllocateRequest.newInstance(responseId, 0,
            asks, new ArrayList<>(),
            ResourceBlacklistRequest.newInstance(new ArrayList<>(), job.unblock)));
        responseId = response.getResponseId();
        launch(job, response, nodes, progress);
        for (ContainerStatus ended : response.getCompletedContainersStatuses()) {
          if (ended.getExitStatus() != 0) {
            throw new IllegalStateException(ended.toString());
          }
          left--;
        }
      }
      double seconds = (System.nanoTime() - began) / 1e9;
      scheduler.finishApplicationMaster(
          FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""));
      progress.seconds = seconds;
    } finally {
      RPC.stopProxy(scheduler);
    }
  }

  private static void launch(Job job, AllocateResponse response, NMClient nodes, Progress progress)
      throws Exception {
    for (NMToken token : response.getNMTokens()) {
      nodes.getNMTokenCache().setToken(token.getNodeId().toString(), token.getToken());
    }
    for (Container container : response.getAllocatedContainers()) {
      ContainerLaunchContext context = Records.newRecord(ContainerLaunchContext.class);
      context.setCommands(Collections.singletonList(job.command));
      nodes.startContainer(container, context);
      progress.hosts.add(container.getNodeId().getHost());
    }
  }

  /** A priority for each host, as requests of one priority would share their racks. */
  private static List<ResourceRequest> requests(Job job) {
    Resource size = Resource.newInstance(1024 * job.size, job.size);
    List<ResourceRequest> requests = new ArrayList<>();
    job.tasks.forEach((host, count) -> {
      Priority priority = Priority.newInstance(requests.size());
      requests.add(ResourceRequest.newInstance(priority, host, size, count, true));
      if (!host.equals("*")) {
        for (String wider : new String[] {RackResolver.resolve(host).getNetworkLocation(), "*"}) {
          requests.add(ResourceRequest.newInstance(priority, wider, size, count, false));
        }
      }
    });
    return requests;
  }
}
