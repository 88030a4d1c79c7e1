# Written by `python -m tests.live.yarn_lab record`.
url: http://127.0.0.1:18088
standby_url: http://127.0.0.1:18188
applications:
  spread: application_1798205758570_0004
  packed: application_1798205758570_0003
  waiting: application_1798205758570_0002
  killed: application_1798205758570_0001
answers:
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/info
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/info
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"clusterInfo":{"id":1798205758570,"startedOn":1798205758570,"state":"STARTED","haState":"ACTIVE","rmStateStoreName":"org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore","resourceManagerVersion":"3.4.2","resourceManagerBuildVersion":"3.4.2 from 84e8b89ee2ebe6923691205b9e171badde7a495c by ahmarsu source checksum f0b2d3716a28c233192cf952b3a185f1","resourceManagerVersionBuiltOn":"2025-08-20T10:36Z","hadoopVersion":"3.4.2","hadoopBuildVersion":"3.4.2 from 84e8b89ee2ebe6923691205b9e171badde7a495c by ahmarsu source checksum fa94c67d4b4be021b9e9515c9b0f7b6","hadoopVersionBuiltOn":"2025-08-20T10:30Z","haZooKeeperConnectionState":"TERMINATED"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/metrics
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/metrics
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"clusterMetrics":{"appsSubmitted":4,"appsCompleted":0,"appsPending":0,"appsRunning":3,"appsFailed":0,"appsKilled":1,"reservedMB":0,"availableMB":37888,"allocatedMB":11264,"pendingMB":0,"reservedVirtualCores":0,"availableVirtualCores":37,"allocatedVirtualCores":11,"pendingVirtualCores":0,"containersAllocated":11,"containersReserved":0,"containersPending":0,"totalMB":49152,"utilizedMB":0,"totalVirtualCores":48,"utilizedVirtualCores":42,"utilizedMBPercent":11,"utilizedVirtualCoresPercent":87,"rmSchedulerBusyPercent":0,"totalNodes":6,"lostNodes":0,"unhealthyNodes":0,"decommissioningNodes":0,"decommissionedNodes":0,"rebootedNodes":0,"activeNodes":6,"shutdownNodes":0,"containerAssignedPerSecond":0,"totalAllocatedContainersAcrossPartition":0,"crossPartitionMetricsAvailable":false,"rmEventQueueSize":0,"schedulerEventQueueSize":0}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/scheduler
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/scheduler
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"scheduler":{"schedulerInfo":{"type":"fifoScheduler","capacity":1.0,"usedCapacity":0.22916667,"qstate":"RUNNING","minQueueMemoryCapacity":1024,"maxQueueMemoryCapacity":8192,"numNodes":6,"usedNodeCapacity":11264,"availNodeCapacity":37888,"totalNodeCapacity":49152,"numContainers":11}}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/nodes
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/nodes
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"nodes":{"node":[{"rack":"/rack1","state":"RUNNING","id":"127.0.0.22:18041","nodeHostName":"127.0.0.22","nodeHTTPAddress":"127.0.0.22:18042","lastHealthUpdate":1798205733162,"version":"3.4.2","healthReport":"","numContainers":0,"usedMemoryMB":0,"availMemoryMB":8192,"usedVirtualCores":0,"availableVirtualCores":8,"memUtilization":11.779105,"cpuUtilization":99.95003,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2839,"nodeVirtualMemoryMB":2839,"nodeCPUUsage":1.9990005493164062,"aggregatedContainersPhysicalMemoryMB":0,"aggregatedContainersVirtualMemoryMB":0,"containersCPUUsage":0.0},"usedResource":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"availableResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}},{"rack":"/rack2","state":"RUNNING","id":"127.0.0.24:18041","nodeHostName":"127.0.0.24","nodeHTTPAddress":"127.0.0.24:18042","lastHealthUpdate":1798205733151,"version":"3.4.2","healthReport":"","numContainers":1,"usedMemoryMB":1024,"availMemoryMB":7168,"usedVirtualCores":1,"availableVirtualCores":7,"memUtilization":11.774957,"cpuUtilization":99.45027,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2838,"nodeVirtualMemoryMB":2838,"nodeCPUUsage":1.989005446434021,"aggregatedContainersPhysicalMemoryMB":1,"aggregatedContainersVirtualMemoryMB":2,"containersCPUUsage":0.0},"usedResource":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"availableResource":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}},{"rack":"/rack3","state":"RUNNING","id":"127.0.0.26:18041","nodeHostName":"127.0.0.26","nodeHTTPAddress":"127.0.0.26:18042","lastHealthUpdate":1798205733222,"version":"3.4.2","healthReport":"","numContainers":4,"usedMemoryMB":4096,"availMemoryMB":4096,"usedVirtualCores":4,"availableVirtualCores":4,"memUtilization":11.774957,"cpuUtilization":99.45027,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2838,"nodeVirtualMemoryMB":2838,"nodeCPUUsage":1.989005446434021,"aggregatedContainersPhysicalMemoryMB":4,"aggregatedContainersVirtualMemoryMB":8,"containersCPUUsage":0.0},"usedResource":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"availableResource":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}},{"rack":"/rack2","state":"RUNNING","id":"127.0.0.23:18041","nodeHostName":"127.0.0.23","nodeHTTPAddress":"127.0.0.23:18042","lastHealthUpdate":1798205733223,"version":"3.4.2","healthReport":"","numContainers":6,"usedMemoryMB":6144,"availMemoryMB":2048,"usedVirtualCores":6,"availableVirtualCores":2,"memUtilization":11.774957,"cpuUtilization":99.50124,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2838,"nodeVirtualMemoryMB":2838,"nodeCPUUsage":1.9900249242782593,"aggregatedContainersPhysicalMemoryMB":34,"aggregatedContainersVirtualMemoryMB":54,"containersCPUUsage":6.818999767303467},"usedResource":{"memory":6144,"vCores":6,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":6144},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":6}]}},"availableResource":{"memory":2048,"vCores":2,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":2048},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":2}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}},{"rack":"/rack1","state":"RUNNING","id":"127.0.0.21:18041","nodeHostName":"127.0.0.21","nodeHTTPAddress":"127.0.0.21:18042","lastHealthUpdate":1798205733584,"version":"3.4.2","healthReport":"","numContainers":0,"usedMemoryMB":0,"availMemoryMB":8192,"usedVirtualCores":0,"availableVirtualCores":8,"memUtilization":11.774957,"cpuUtilization":99.4006,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2838,"nodeVirtualMemoryMB":2838,"nodeCPUUsage":1.9880119562149048,"aggregatedContainersPhysicalMemoryMB":0,"aggregatedContainersVirtualMemoryMB":0,"containersCPUUsage":0.0},"usedResource":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"availableResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}},{"rack":"/rack3","state":"RUNNING","id":"127.0.0.25:18041","nodeHostName":"127.0.0.25","nodeHTTPAddress":"127.0.0.25:18042","lastHealthUpdate":1798205733904,"version":"3.4.2","healthReport":"","numContainers":0,"usedMemoryMB":0,"availMemoryMB":8192,"usedVirtualCores":0,"availableVirtualCores":8,"memUtilization":11.774957,"cpuUtilization":99.6006,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":2838,"nodeVirtualMemoryMB":2838,"nodeCPUUsage":1.9920120239257812,"aggregatedContainersPhysicalMemoryMB":0,"aggregatedContainersVirtualMemoryMB":0,"containersCPUUsage":0.0},"usedResource":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"availableResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}},"nodeAttributesInfo":{},"totalResource":{"memory":8192,"vCores":8,"resourceInformations":{"resourceInformation":[{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":8192},{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":8}]}}}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/get-node-labels
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/get-node-labels
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts/appattempt_1798205758570_0001_000001/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts/appattempt_1798205758570_0001_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"apps":{"app":[{"id":"application_1798205758570_0002","user":"bob","name":"waiting","queue":"default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205780516,"launchTime":1798205780861,"finishedTime":0,"elapsedTime":21600,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","masterNodeId":"127.0.0.24:18041","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":21851,"vcoreSeconds":21,"queueUsagePercentage":2.0833335,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"21851"},"entry":{"key":"vcores","value":"21"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205758570_0003","user":"alice","name":"packed","queue":"etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205784537,"launchTime":-1,"finishedTime":0,"elapsedTime":17580,"amRPCAddress":":0","masterNodeId":"","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":70161,"vcoreSeconds":68,"queueUsagePercentage":8.333334,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"70161"},"entry":{"key":"vcores","value":"68"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205758570_0004","user":"mallory","name":"spread","queue":"default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205788414,"launchTime":-1,"finishedTime":0,"elapsedTime":13710,"amRPCAddress":":0","masterNodeId":"","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":81023,"vcoreSeconds":78,"queueUsagePercentage":12.5,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"81023"},"entry":{"key":"vcores","value":"78"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}]}}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"apps":{"app":[{"id":"application_1798205758570_0002","user":"bob","name":"waiting","queue":"default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205780516,"launchTime":1798205780861,"finishedTime":0,"elapsedTime":21639,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","masterNodeId":"127.0.0.24:18041","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":21851,"vcoreSeconds":21,"queueUsagePercentage":2.0833335,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"21851"},"entry":{"key":"vcores","value":"21"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205758570_0003","user":"alice","name":"packed","queue":"etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205784537,"launchTime":-1,"finishedTime":0,"elapsedTime":17636,"amRPCAddress":":0","masterNodeId":"","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":70161,"vcoreSeconds":68,"queueUsagePercentage":8.333334,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"70161"},"entry":{"key":"vcores","value":"68"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205758570_0004","user":"mallory","name":"spread","queue":"default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205788414,"launchTime":-1,"finishedTime":0,"elapsedTime":13760,"amRPCAddress":":0","masterNodeId":"","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":81023,"vcoreSeconds":78,"queueUsagePercentage":12.5,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"81023"},"entry":{"key":"vcores","value":"78"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0004","user":"mallory","name":"spread","queue":"default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205788414,"launchTime":-1,"finishedTime":0,"elapsedTime":13786,"amRPCAddress":":0","masterNodeId":"","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":81023,"vcoreSeconds":78,"queueUsagePercentage":12.5,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"81023"},"entry":{"key":"vcores","value":"78"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0004","user":"mallory","name":"spread","queue":"default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205788414,"launchTime":-1,"finishedTime":0,"elapsedTime":13800,"amRPCAddress":":0","masterNodeId":"","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":81023,"vcoreSeconds":78,"queueUsagePercentage":12.5,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"81023"},"entry":{"key":"vcores","value":"78"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/state
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/state
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/state
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/state
  - stranger PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/state
  - stranger PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/state
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"state":"RUNNING"}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205788429,"finishedTime":0,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205758570_0004_000001","exportPorts":"","appAttemptState":"RUNNING"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts/appattempt_1798205758570_0004_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":[{"containerId":"container_1798205758570_0004_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"0","startedTime":"1798205788923","finishedTime":"0","elapsedTime":"13570","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000001/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000006","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"5","startedTime":"1798205788926","finishedTime":"0","elapsedTime":"13567","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000006/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"2","startedTime":"1798205788924","finishedTime":"0","elapsedTime":"13569","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000003/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"1","startedTime":"1798205788923","finishedTime":"0","elapsedTime":"13570","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000002/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000005","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"4","startedTime":"1798205788925","finishedTime":"0","elapsedTime":"13568","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000005/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"3","startedTime":"1798205788924","finishedTime":"0","elapsedTime":"13569","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000004/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}]}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts/appattempt_1798205758570_0004_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":[{"containerId":"container_1798205758570_0004_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"0","startedTime":"1798205788923","finishedTime":"0","elapsedTime":"13631","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000001/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000006","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"5","startedTime":"1798205788926","finishedTime":"0","elapsedTime":"13628","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000006/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"2","startedTime":"1798205788924","finishedTime":"0","elapsedTime":"13630","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000003/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"1","startedTime":"1798205788923","finishedTime":"0","elapsedTime":"13631","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000002/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000005","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"4","startedTime":"1798205788925","finishedTime":"0","elapsedTime":"13629","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000005/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0004_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"3","startedTime":"1798205788924","finishedTime":"0","elapsedTime":"13630","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000004/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}]}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts/appattempt_1798205758570_0004_000009/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/appattempts/appattempt_1798205758570_0004_000009/containers
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205758570_0004_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0003","user":"alice","name":"packed","queue":"etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205784537,"launchTime":-1,"finishedTime":0,"elapsedTime":18135,"amRPCAddress":":0","masterNodeId":"","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":70161,"vcoreSeconds":68,"queueUsagePercentage":8.333334,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"70161"},"entry":{"key":"vcores","value":"68"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0003","user":"alice","name":"packed","queue":"etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205784537,"launchTime":-1,"finishedTime":0,"elapsedTime":18198,"amRPCAddress":":0","masterNodeId":"","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":70161,"vcoreSeconds":68,"queueUsagePercentage":8.333334,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"70161"},"entry":{"key":"vcores","value":"68"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205784548,"finishedTime":0,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205758570_0003_000001","exportPorts":"","appAttemptState":"RUNNING"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts/appattempt_1798205758570_0003_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":[{"containerId":"container_1798205758570_0003_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"1","startedTime":"1798205784983","finishedTime":"0","elapsedTime":"17943","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000002/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"0","startedTime":"1798205784981","finishedTime":"0","elapsedTime":"17945","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000001/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"3","startedTime":"1798205784984","finishedTime":"0","elapsedTime":"17942","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000004/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"2","startedTime":"1798205784983","finishedTime":"0","elapsedTime":"17943","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000003/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}]}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts/appattempt_1798205758570_0003_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":[{"containerId":"container_1798205758570_0003_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"1","startedTime":"1798205784983","finishedTime":"0","elapsedTime":"17979","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000002/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"0","startedTime":"1798205784981","finishedTime":"0","elapsedTime":"17981","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000001/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"3","startedTime":"1798205784984","finishedTime":"0","elapsedTime":"17978","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000004/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""},{"containerId":"container_1798205758570_0003_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"2","startedTime":"1798205784983","finishedTime":"0","elapsedTime":"17979","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000003/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}]}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts/appattempt_1798205758570_0003_000009/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/appattempts/appattempt_1798205758570_0003_000009/containers
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205758570_0003_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0002","user":"bob","name":"waiting","queue":"default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205780516,"launchTime":1798205780861,"finishedTime":0,"elapsedTime":22570,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","masterNodeId":"127.0.0.24:18041","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":21851,"vcoreSeconds":21,"queueUsagePercentage":2.0833335,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"21851"},"entry":{"key":"vcores","value":"21"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0002","user":"bob","name":"waiting","queue":"default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205780516,"launchTime":1798205780861,"finishedTime":0,"elapsedTime":22629,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","masterNodeId":"127.0.0.24:18041","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":21851,"vcoreSeconds":21,"queueUsagePercentage":2.0833335,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"21851"},"entry":{"key":"vcores","value":"21"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/state
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/state
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"state":"ACCEPTED"}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205780567,"finishedTime":0,"containerId":"container_1798205758570_0002_01_000001","nodeHttpAddress":"127.0.0.24:18042","nodeId":"127.0.0.24:18041","logsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","blacklistedNodes":"","nodesBlacklistedBySystem":"","appAttemptId":"appattempt_1798205758570_0002_000001","exportPorts":"null","appAttemptState":"LAUNCHED"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts/appattempt_1798205758570_0002_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":{"containerId":"container_1798205758570_0002_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.24:18041","priority":"0","startedTime":"1798205780772","finishedTime":"0","elapsedTime":"22756","logUrl":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.24:18042","nodeId":"127.0.0.24:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}}'
- calls:
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts/appattempt_1798205758570_0002_000001/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"container":{"containerId":"container_1798205758570_0002_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.24:18041","priority":"0","startedTime":"1798205780772","finishedTime":"0","elapsedTime":"22808","logUrl":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.24:18042","nodeId":"127.0.0.24:18041","allocatedResources":{"entry":[{"key":"memory-mb","value":"1024"},{"key":"vcores","value":"1"}]},"exposedPorts":""}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts/appattempt_1798205758570_0002_000009/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/appattempts/appattempt_1798205758570_0002_000009/containers
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205758570_0002_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"app":{"id":"application_1798205758570_0001","user":"carol","name":"killed","queue":"default","state":"KILLED","finalStatus":"KILLED","progress":100.0,"trackingUI":"History","trackingUrl":"http://localhost:18088/cluster/app/application_1798205758570_0001","diagnostics":"Application application_1798205758570_0001 was killed by user yarn","clusterId":1798205758570,"rmClusterId":"lab","applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205773200,"launchTime":1798205778506,"finishedTime":1798205779796,"elapsedTime":6596,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0001_01_000001/carol","amHostHttpAddress":"127.0.0.24:18042","masterNodeId":"127.0.0.24:18041","allocatedMB":-1,"allocatedVCores":-1,"reservedMB":-1,"reservedVCores":-1,"runningContainers":-1,"memorySeconds":4426,"vcoreSeconds":4,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"4426"},"entry":{"key":"vcores","value":"4"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/state
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/state
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/state
  - stranger PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/state
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/state
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"state":"KILLED"}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205773390,"finishedTime":1798205779748,"containerId":"container_1798205758570_0001_01_000001","nodeHttpAddress":"127.0.0.24:18042","nodeId":"127.0.0.24:18041","logsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0001_01_000001/carol","blacklistedNodes":"","nodesBlacklistedBySystem":"","appAttemptId":"appattempt_1798205758570_0001_000001","exportPorts":"null","appAttemptState":"KILLED"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts/appattempt_1798205758570_0001_000009/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0001/appattempts/appattempt_1798205758570_0001_000009/containers
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205758570_0001_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/state
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/state
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts
  - stranger PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/state
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/state
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"java.lang.Exception: app with id: application_1_0001 not found","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000001/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000001/containers
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000009/containers
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000009/containers
  status: 404
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException: Application with id ''application_1_0001'' doesn''t exist in RM. Please check that the job submission was successful.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.21:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.21:18042/ws/v1/node/containers
  - yarn GET http://127.0.0.22:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.22:18042/ws/v1/node/containers
  - yarn GET http://127.0.0.25:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.25:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"containers":{}}'
- calls:
  - yarn GET http://127.0.0.21:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.21:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - yarn GET http://127.0.0.22:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.22:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - yarn GET http://127.0.0.25:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.25:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf8
  body: "{\n  \"beans\" : [ ]\n}"
- calls:
  - yarn GET http://127.0.0.23:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.23:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"containers":{"container":[{"id":"container_1798205758570_0004_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000001/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0004_01_000002","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000002/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0004_01_000003","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000003/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0004_01_000004","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000004/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0004_01_000005","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000005/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0004_01_000006","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205758570_0004_01_000006/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.23:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.23:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000004\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000004\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000004\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8741\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 27.5,\n    \"PCpuUsagePercentStdevPercents\" : 1.6431676725154984,\n    \"PCpuUsagePercentIMinPercents\" : 25.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 25.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1120.3333333333333,\n    \"MilliVcoreUsageStdevMilliVcores\" : 52.22515358203043,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1039.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1161.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1039.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1161.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 214,\n    \"localizationDurationMs\" : 1,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205789913\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000006\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000006\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000006\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8784\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 6,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 28.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.8944271909999159,\n    \"PCpuUsagePercentIMinPercents\" : 27.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 27.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 6,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1135.5,\n    \"MilliVcoreUsageStdevMilliVcores\" : 40.49073968205569,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1091.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1184.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1091.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1184.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 166,\n    \"localizationDurationMs\" : 0,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205790092\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8752\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 27.833333333333332,\n    \"PCpuUsagePercentStdevPercents\" : 1.1690451944500122,\n    \"PCpuUsagePercentIMinPercents\" : 26.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 26.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1134.3333333333335,\n    \"MilliVcoreUsageStdevMilliVcores\" : 43.9939389764848,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1075.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1186.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1075.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1186.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 346,\n    \"localizationDurationMs\" : 3,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205789696\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000003\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000003\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000003\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8737\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 5.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 5.0,\n    \"PMemUsageMBsIMaxMBs\" : 5.0,\n    \"PMemUsageMBsMinMBs\" : 5.0,\n    \"PMemUsageMBsMaxMBs\" : 5.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 5,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 27.5,\n    \"PCpuUsagePercentStdevPercents\" : 1.2247448713915892,\n    \"PCpuUsagePercentIMinPercents\" : 26.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 26.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1120.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 46.57467122803983,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1054.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1166.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1054.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1166.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 243,\n    \"localizationDurationMs\" : 0,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205789800\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000005\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000005\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000005\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8730\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 27.833333333333332,\n    \"PCpuUsagePercentStdevPercents\" : 1.1690451944500118,\n    \"PCpuUsagePercentIMinPercents\" : 26.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 26.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1133.5,\n    \"MilliVcoreUsageStdevMilliVcores\" : 43.31627869519728,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1079.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1187.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1079.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1187.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 200,\n    \"localizationDurationMs\" : 1,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205789960\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0004_01_000002\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0004_01_000002\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0004_01_000002\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8740\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 6,\n    \"PMemUsageMBsAvgMBs\" : 5.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 5.0,\n    \"PMemUsageMBsIMaxMBs\" : 5.0,\n    \"PMemUsageMBsMinMBs\" : 5.0,\n    \"PMemUsageMBsMaxMBs\" : 5.0,\n    \"PMemUsageMBsINumUsage\" : 6,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 5,\n    \"PCpuUsagePercentNumUsage\" : 6,\n    \"PCpuUsagePercentAvgPercents\" : 27.5,\n    \"PCpuUsagePercentStdevPercents\" : 1.2247448713915892,\n    \"PCpuUsagePercentIMinPercents\" : 26.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 26.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 6,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 28,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 6,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1119.6666666666665,\n    \"MilliVcoreUsageStdevMilliVcores\" : 51.58940459693892,\n    \"MilliVcoreUsageIMinMilliVcores\" : 1049.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1162.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 1049.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1162.0,\n    \"MilliVcoreUsageINumUsage\" : 6,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 357,\n    \"localizationDurationMs\" : 1,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205789745\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.24:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.24:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"containers":{"container":[{"id":"container_1798205758570_0002_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"bob","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205758570_0002_01_000001/bob","nodeId":"127.0.0.24:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.24:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.24:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0002_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0002_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0002_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8198\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 12,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 12,\n    \"PMemUsageMBHistogramNumUsage\" : 12,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 12,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 12,\n    \"PCpuUsagePercentHistogramNumUsage\" : 12,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 12,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 12,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 132,\n    \"localizationDurationMs\" : 0,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205780853\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.26:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.26:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"containers":{"container":[{"id":"container_1798205758570_0003_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000001/alice","nodeId":"127.0.0.26:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0003_01_000002","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000002/alice","nodeId":"127.0.0.26:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0003_01_000003","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000003/alice","nodeId":"127.0.0.26:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]},{"id":"container_1798205758570_0003_01_000004","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.26:18042/node/containerlogs/container_1798205758570_0003_01_000004/alice","nodeId":"127.0.0.26:18041","containerLogFiles":["launch_container.sh","prelaunch.err","directory.info","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.26:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.26:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0003_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0003_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0003_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8434\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 9,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 9,\n    \"PMemUsageMBHistogramNumUsage\" : 9,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 9,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 9,\n    \"PCpuUsagePercentHistogramNumUsage\" : 9,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 9,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 9,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 389,\n    \"localizationDurationMs\" : 25,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205785947\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0003_01_000004\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0003_01_000004\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0003_01_000004\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8418\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 9,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 9,\n    \"PMemUsageMBHistogramNumUsage\" : 9,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 9,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 9,\n    \"PCpuUsagePercentHistogramNumUsage\" : 9,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 9,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 9,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 201,\n    \"localizationDurationMs\" : 0,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205786300\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0003_01_000002\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0003_01_000002\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0003_01_000002\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8441\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 9,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 9,\n    \"PMemUsageMBHistogramNumUsage\" : 9,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 9,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 9,\n    \"PCpuUsagePercentHistogramNumUsage\" : 9,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 9,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 9,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 318,\n    \"localizationDurationMs\" : 17,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205786156\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205758570_0003_01_000003\",\n    \"modelerType\" : \"ContainerResource_container_1798205758570_0003_01_000003\",\n    \"tag.ContainerResource\" : \"container_1798205758570_0003_01_000003\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"8428\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 9,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 9,\n    \"PMemUsageMBHistogramNumUsage\" : 9,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 9,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 9,\n    \"PCpuUsagePercentHistogramNumUsage\" : 9,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 9,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 9,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 237,\n    \"localizationDurationMs\" : 3,\n    \"ExitCode\" : 0,\n    \"FinishTime\" : 0,\n    \"StartTime\" : 1798205786244\n  } ]\n}"
- calls:
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0004/state
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0003/state
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"state":"KILLING"}'
- calls:
  - stranger PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/state
  status: 202
  headers:
    Content-Type: application/json;charset=utf-8
    Location: http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205758570_0002/state
  body: '{"state":"KILLING"}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/info
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/info
  status: 200
  headers:
    Content-Type: application/json;charset=utf-8
  body: '{"clusterInfo":{"id":1798205721449,"startedOn":1798205721449,"state":"STARTED","haState":"STANDBY","rmStateStoreName":"org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore","resourceManagerVersion":"3.4.2","resourceManagerBuildVersion":"3.4.2 from 84e8b89ee2ebe6923691205b9e171badde7a495c by ahmarsu source checksum f0b2d3716a28c233192cf952b3a185f1","resourceManagerVersionBuiltOn":"2025-08-20T10:36Z","hadoopVersion":"3.4.2","hadoopBuildVersion":"3.4.2 from 84e8b89ee2ebe6923691205b9e171badde7a495c by ahmarsu source checksum fa94c67d4b4be021b9e9515c9b0f7b6","hadoopVersionBuiltOn":"2025-08-20T10:30Z","haZooKeeperConnectionState":"CONNECTED"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 307
  headers:
    Content-Type: text/plain;charset=utf-8
    Location: http://localhost:18088/ws/v1/cluster/apps?states=NEW%2CNEW_SAVING%2CSUBMITTED%2CACCEPTED%2CRUNNING&user.name=yarn
  body: 'This is standby RM. The redirect url is: /ws/v1/cluster/apps?states=NEW%2CNEW_SAVING%2CSUBMITTED%2CACCEPTED%2CRUNNING&amp;user.name=yarn

    '
- calls:
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205758570_0004/state
  status: 307
  headers:
    Content-Type: text/plain;charset=utf-8
    Location: http://localhost:18088/ws/v1/cluster/apps/application_1798205758570_0004/state?user.name=yarn
  body: 'This is standby RM. The redirect url is: /ws/v1/cluster/apps/application_1798205758570_0004/state?user.name=yarn

    '
- calls:
  - alone yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 307
  headers:
    Content-Type: text/plain;charset=utf-8
    Refresh: 2;url=http://localhost:18188/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING&user.name=yarn&next.refresh.interval=1
  body: 'Can not find any active RM. Will retry in next 2 seconds.

    HA Zookeeper Connection State: CONNECTED

    '
- calls:
  - alone yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205758570_0004/state
  status: 307
  headers:
    Content-Type: text/plain;charset=utf-8
    Refresh: 5;url=http://localhost:18188/ws/v1/cluster/apps/application_1798205758570_0004/state?user.name=yarn&next.refresh.interval=1
  body: 'Can not find any active RM. Will retry in next 5 seconds.

    HA Zookeeper Connection State: CONNECTED

    '
conf:
- daemons: http://127.0.0.1:18088
  properties:
  - '["hadoop.http.authentication.type", "simple", false, "programmatically"]'
  - '["hadoop.http.filter.initializers", "org.apache.hadoop.yarn.server.security.http.RMAuthenticationFilterInitializer,org.apache.hadoop.http.lib.StaticUserWebFilter", false, "programmatically"]'
  - '["hadoop.tmp.dir", "/lab/yarn/state/rm1", false, "core-site.xml"]'
  - '["rpc.engine.org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.api.ResourceTrackerPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["yarn.nodemanager.address", "127.0.0.1:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.1", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.1:18040", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/rm1/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/rm1/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.1:18042", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.address", "127.0.0.1:18089", false, "programmatically"]'
  - '["yarn.resourcemanager.address.rm1", "localhost:18089", false, "programmatically"]'
  - '["yarn.resourcemanager.admin.address", "127.0.0.1:18092", false, "programmatically"]'
  - '["yarn.resourcemanager.admin.address.rm1", "localhost:18092", false, "programmatically"]'
  - '["yarn.resourcemanager.ha.id", "rm1", false, "programmatically"]'
  - '["yarn.resourcemanager.ha.rm-ids", "rm1,rm2", false, "programmatically"]'
  - '["yarn.resourcemanager.resource-tracker.address", "127.0.0.1:18091", false, "programmatically"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm1", "localhost:18091", false, "programmatically"]'
  - '["yarn.resourcemanager.scheduler.address", "127.0.0.1:18090", false, "programmatically"]'
  - '["yarn.resourcemanager.scheduler.address.rm1", "localhost:18090", false, "programmatically"]'
  - '["yarn.resourcemanager.webapp.address", "127.0.0.1:18088", false, "programmatically"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/rm1/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/rm1/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042 http://127.0.0.26:18042
  properties:
  - '["hadoop.http.filter.initializers", "org.apache.hadoop.http.lib.StaticUserWebFilter,org.apache.hadoop.security.AuthenticationFilterInitializer", false, "programmatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.nodemanager.api.LocalizationProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["yarn.resourcemanager.address.rm1", "127.0.0.1:18089", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.admin.address.rm1", "127.0.0.1:18092", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.id", "rm1", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.rm-ids", "rm1,rm2", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm1", "127.0.0.1:18091", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.address", "0.0.0.0:8030", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.scheduler.address.rm1", "127.0.0.1:18090", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.address", "0.0.0.0:8088", false, "yarn-default.xml"]'
- daemons: http://127.0.0.1:18088 http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042 http://127.0.0.26:18042
  properties:
  - '["hadoop.security.authentication", "simple", false, "core-default.xml"]'
  - '["hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping", false, "core-site.xml"]'
  - '["hadoop.zk.address", "127.0.0.1:12181", false, "yarn-site.xml"]'
  - '["ipc.client.connect.max.retries", "0", false, "core-site.xml"]'
  - '["mapreduce.client.genericoptionsparser.used", "true", false, "programmatically"]'
  - '["net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.TableMapping", false, "core-site.xml"]'
  - '["rpc.engine.org.apache.hadoop.ipc.ProtocolMetaInfoPB", "org.apache.hadoop.ipc.ProtobufRpcEngine2", false, "programmatically"]'
  - '["yarn.acl.enable", "true", false, "yarn-site.xml"]'
  - '["yarn.acl.reservation-enable", "false", false, "yarn-default.xml"]'
  - '["yarn.admin.acl", "yarn", false, "yarn-site.xml"]'
  - '["yarn.client.failover-sleep-base-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.client.failover-sleep-max-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.container-diagnostics-maximum-size", "10000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-executor.class", "org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-executor.exit-code-file.timeout-ms", "2000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-localizer.java.opts", "-Xmx256m", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-localizer.java.opts.add-exports-as-default", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-localizer.log.level", "INFO", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-log-monitor.dir-size-limit-bytes", "1000000000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-log-monitor.enable", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-log-monitor.interval-ms", "60000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-log-monitor.total-size-limit-bytes", "10000000000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-manager.thread-count", "20", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-metrics.enable", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-metrics.period-ms", "1000", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.container-metrics.unregister-delay-ms", "10000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-monitor.enabled", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-monitor.procfs-tree.smaps-based-rss.enabled", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-retry-minimum-interval-ms", "1000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.elastic-memory-control.enabled", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.elastic-memory-control.oom-handler", "org.apache.hadoop.yarn.server.nodemanager.containermanager.linux.resources.DefaultOOMHandler", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.elastic-memory-control.timeout-sec", "5", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.cgroups.delete-delay-ms", "20", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.cgroups.delete-timeout-ms", "1000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.cgroups.hierarchy", "/hadoop-yarn", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.cgroups.mount", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user", "nobody", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.nonsecure-mode.user-pattern", "^[_.A-Za-z0-9][-@_.A-Za-z0-9]{0,255}?[$]?$", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.linux-container-executor.resources-handler.class", "org.apache.hadoop.yarn.server.nodemanager.util.DefaultLCEResourcesHandler", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.pmem-check-enabled", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource-monitor.interval-ms", "2000", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource-plugins.fpga.allowed-fpga-devices", "auto", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource-plugins.fpga.vendor-plugin.class", "org.apache.hadoop.yarn.server.nodemanager.containermanager.resourceplugin.fpga.IntelFpgaOpenclPlugin", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "auto", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource-plugins.gpu.docker-plugin", "nvidia-docker-v1", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource-plugins.gpu.docker-plugin.nvidia-docker-v1.endpoint", "http://localhost:3476/v1.0/docker/cli", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.count-logical-processors-as-cores", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.cpu-vcores", "8", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.detect-hardware-capabilities", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.memory-mb", "8192", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.memory.cgroups.soft-limit-percentage", "90.0", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.memory.cgroups.swappiness", "0", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.memory.enabled", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.pcores-vcores-multiplier", "1.0", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.percentage-physical-cpu-limit", "100", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.system-reserved-memory-mb", "-1", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resourcemanager.minimum.version", "NONE", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.vmem-check-enabled", "false", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.vmem-pmem-ratio", "2.1", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.address.rm2", "127.0.0.1:18189", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.admin.address.rm2", "127.0.0.1:18192", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.cluster-id", "lab", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.connect.retry-interval.ms", "500", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.embedded", "true", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.enabled", "true", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.zk-base-path", "/yarn-leader-election", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.enabled", "true", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.recovery.enabled", "true", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm2", "127.0.0.1:18191", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.address.rm2", "127.0.0.1:18190", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.class", "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.client.thread-count", "50", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.scheduler.monitor.enable", "false", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.scheduler.monitor.policies", "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.store.class", "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.address.rm1", "127.0.0.1:18088", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.address.rm2", "127.0.0.1:18188", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.https.address.rm1", "127.0.0.1:18088", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.https.address.rm2", "127.0.0.1:18188", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "1000", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.compaction-interval-secs", "86400", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.max.version", "100", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.mutation.acl-policy.class", "org.apache.hadoop.yarn.server.resourcemanager.scheduler.DefaultConfigurationMutationACLPolicy", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.store.class", "file", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.store.max-logs", "1000", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.zk-store.parent-path", "/confstore", false, "yarn-default.xml"]'
  - '["yarn.scheduler.include-port-in-node-name", "false", false, "yarn-default.xml"]'
  - '["yarn.scheduler.maximum-allocation-mb", "8192", false, "yarn-default.xml"]'
  - '["yarn.scheduler.maximum-allocation-vcores", "4", false, "yarn-default.xml"]'
  - '["yarn.scheduler.minimum-allocation-mb", "1024", false, "yarn-default.xml"]'
  - '["yarn.scheduler.minimum-allocation-vcores", "1", false, "yarn-default.xml"]'
  - '["yarn.scheduler.queue-placement-rules", "user-group", false, "yarn-default.xml"]'
  - '["yarn.scheduler.skip.node.multiplier", "2", false, "yarn-default.xml"]'
  - '["yarn.webapp.filter-entity-list-by-user", "false", false, "yarn-default.xml"]'
  - '["yarn.webapp.filter-invalid-xml-chars", "false", false, "yarn-default.xml"]'
- daemons: http://127.0.0.21:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm1", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.21:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.21", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.21:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm1/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm1/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.21:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm1/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm1/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.22:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm2", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.22:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.22", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.22:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm2/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm2/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.22:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm2/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm2/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.23:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm3", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.23:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.23", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.23:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm3/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm3/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.23:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm3/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm3/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.24:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm4", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.24:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.24", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.24:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm4/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm4/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.24:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm4/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm4/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.25:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm5", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.25:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.25", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.25:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm5/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm5/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.25:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm5/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm5/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.26:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm6", false, "core-site.xml"]'
  - '["net.topology.table.file.name", "/lab/yarn/etc-nm6/racks.txt", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.26:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.26", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.26:18040", false, "programmatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm6/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm6/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.memory.enforced", "false", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.26:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.fs.path", "file:///lab/yarn/state/nm6/yarn/system/schedconf", false, "yarn-default.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm6/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.1:18088 http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042
  properties:
  - '["net.topology.table.file.name", "/lab/yarn/etc/racks.txt", false, "core-site.xml"]'
  - '["yarn.nodemanager.resource.memory.enforced", "true", false, "yarn-default.xml"]'
