import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;

/** Rewords a call's asks as SchedulingRequests, one to a node. Hadoop 2 cannot compile this. */
public class AsSchedulingRequests implements Consumer<AllocateRequest> {
  @Override
  public void accept(AllocateRequest request) {
    List<SchedulingRequest> reworded = new ArrayList<>();
    for (ResourceRequest ask : request.getAskList()) {
      reworded.add(SchedulingRequest.newBuilder()
          .priority(ask.getPriority())
          .allocationRequestId(ask.getAllocationRequestId())
          .executionType(ask.getExecutionTypeRequest())
          .allocationTags(Collections.singleton("apart"))
          .placementConstraintExpression(PlacementConstraints.targetNotIn(PlacementConstraints.NODE,
              PlacementConstraints.PlacementTargets.allocationTag("apart")).build())
          .resourceSizing(ResourceSizing.newInstance(ask.getNumContainers(), ask.getCapability()))
          .build());
    }
    request.setAskList(new ArrayList<>());
    request.setSchedulingRequests(reworded);
  }
}
