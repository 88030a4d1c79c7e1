import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Records;

/**
 * Holds containers until its application is killed, as an unmanaged ApplicationMaster.
 *
 * <p>Hold USER QUEUE NAME MEMORY_MB VCORES COMMAND HOST... asks for one container on each HOST.
 * A host may repeat, and "*" is any.
 */
public class Hold {
  private static final YarnConfiguration CONF = new YarnConfiguration();

  public static void main(String[] args) throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser(args[0]);
    Resource size = Resource.newInstance(Integer.parseInt(args[3]), Integer.parseInt(args[4]));
    List<String> hosts = Arrays.asList(args).subList(6, args.length);
    try {
      user.doAs((PrivilegedExceptionAction<Void>) () -> {
        submit(user, args[1], args[2]);
        hold(size, args[5], hosts);
        return null;
      });
    } catch (Exception ended) {
      ended.printStackTrace();
      System.exit(1);
    }
  }

  private static void submit(UserGroupInformation user, String queue, String name)
      throws Exception {
    YarnClient yarn = YarnClient.createYarnClient();
    yarn.init(CONF);
    yarn.start();
    ApplicationSubmissionContext app = yarn.createApplication().getApplicationSubmissionContext();
    app.setApplicationName(name);
    app.setQueue(queue);
    app.setUnmanagedAM(true);
    app.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    ApplicationId id = yarn.submitApplication(app);
    while (yarn.getAMRMToken(id) == null) {
      Thread.sleep(100);
    }
    user.addToken(yarn.getAMRMToken(id));
  }

  private static void hold(Resource size, String command, List<String> hosts) throws Exception {
    AMRMClient<ContainerRequest> scheduler = AMRMClient.createAMRMClient();
    scheduler.init(CONF);
    scheduler.start();
    scheduler.registerApplicationMaster("", 0, "");
    NMClient nodes = NMClient.createNMClient();
    nodes.init(CONF);
    nodes.start();

    // A priority each, as requests of one priority would share their lists of hosts.
    ContainerRequest[] requests = new ContainerRequest[hosts.size()];
    for (int i = 0; i < requests.length; i++) {
      boolean anywhere = hosts.get(i).equals("*");
      String[] named = anywhere ? null : new String[] {hosts.get(i)};
      requests[i] = new ContainerRequest(size, named, null, Priority.newInstance(i), anywhere);
      scheduler.addContainerRequest(requests[i]);
    }
    while (true) {
      for (Container container : scheduler.allocate(0).getAllocatedContainers()) {
        scheduler.removeContainerRequest(requests[container.getPriority().getPriority()]);
        ContainerLaunchContext launch = Records.newRecord(ContainerLaunchContext.class);
        launch.setCommands(Collections.singletonList(command));
        nodes.startContainer(container, launch);
      }
      Thread.sleep(300);
    }
  }
}
