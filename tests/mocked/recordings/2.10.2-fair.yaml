# Written by `python -m tests.live.yarn_lab record`.
url: http://127.0.0.1:18188
standby_url: http://127.0.0.1:18088
applications:
  spread: application_1798205655117_0004
  packed: application_1798205655117_0003
  waiting: application_1798205655117_0002
  killed: application_1798205655117_0001
answers:
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/info
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/info
  status: 200
  headers:
    Content-Type: application/json
  body: '{"clusterInfo":{"id":1798205655117,"startedOn":1798205655117,"state":"STARTED","haState":"ACTIVE","rmStateStoreName":"org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore","resourceManagerVersion":"2.10.2","resourceManagerBuildVersion":"2.10.2 from 965fd380006fa78b2315668fbc7eb432e1d8200f by ubuntu source checksum 332d49624f6d2fd6fb142861335c939","resourceManagerVersionBuiltOn":"2022-05-25T00:20Z","hadoopVersion":"2.10.2","hadoopBuildVersion":"2.10.2 from 965fd380006fa78b2315668fbc7eb432e1d8200f by ubuntu source checksum d3ab737f7788f05d467784f0a86573fe","hadoopVersionBuiltOn":"2022-05-25T00:12Z","haZooKeeperConnectionState":"CONNECTED"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/metrics
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/metrics
  status: 200
  headers:
    Content-Type: application/json
  body: '{"clusterMetrics":{"appsSubmitted":4,"appsCompleted":0,"appsPending":0,"appsRunning":3,"appsFailed":0,"appsKilled":1,"reservedMB":0,"availableMB":37888,"allocatedMB":11264,"reservedVirtualCores":0,"availableVirtualCores":37,"allocatedVirtualCores":11,"containersAllocated":11,"containersReserved":0,"containersPending":0,"totalMB":49152,"totalVirtualCores":48,"utilizedMBPercent":12,"utilizedVirtualCoresPercent":91,"totalNodes":6,"lostNodes":0,"unhealthyNodes":0,"decommissioningNodes":0,"decommissionedNodes":0,"rebootedNodes":0,"activeNodes":6,"shutdownNodes":0,"totalAllocatedContainersAcrossPartition":0,"crossPartitionMetricsAvailable":false}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/scheduler
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/scheduler
  status: 200
  headers:
    Content-Type: application/json
  body: '{"scheduler":{"schedulerInfo":{"type":"fairScheduler","rootQueue":{"maxApps":2147483647,"minResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":8192,"minimumAllocation":1024,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":4,"minimumAllocation":1,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"maxResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"usedResources":{"memory":11264,"vCores":11,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":11264},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":11}]}},"amUsedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"amMaxResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"demandResources":{"memory":11264,"vCores":11,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":11264},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":11}]}},"steadyFairResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"fairResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"clusterResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"reservedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"allocatedContainers":11,"reservedContainers":0,"queueName":"root","schedulingPolicy":"DRF","preemptable":true,"childQueues":{"queue":[{"maxApps":2147483647,"minResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":8192,"minimumAllocation":1024,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":4,"minimumAllocation":1,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"maxResources":{"memory":36864,"vCores":36,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":36864},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":36}]}},"usedResources":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"amUsedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"amMaxResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"demandResources":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"steadyFairResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"fairResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"clusterResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"reservedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"allocatedContainers":4,"reservedContainers":0,"queueName":"root.teams","schedulingPolicy":"DRF","preemptable":true,"childQueues":{"queue":[{"type":"fairSchedulerLeafQueueInfo","maxApps":2147483647,"minResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":8192,"minimumAllocation":1024,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":4,"minimumAllocation":1,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"maxResources":{"memory":5120,"vCores":5,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":5120},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":5}]}},"usedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"amUsedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"amMaxResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"demandResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"steadyFairResources":{"memory":4915,"vCores":5,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4915},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":5}]}},"fairResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"clusterResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"reservedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"allocatedContainers":0,"reservedContainers":0,"queueName":"root.teams.small","schedulingPolicy":"DRF","preemptable":true,"numPendingApps":0,"numActiveApps":0},{"type":"fairSchedulerLeafQueueInfo","maxApps":2147483647,"minResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":8192,"minimumAllocation":1024,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":4,"minimumAllocation":1,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"maxResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"usedResources":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"amUsedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"amMaxResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"demandResources":{"memory":4096,"vCores":4,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":4096},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":4}]}},"steadyFairResources":{"memory":19661,"vCores":20,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":19661},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":20}]}},"fairResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"clusterResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"reservedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"allocatedContainers":4,"reservedContainers":0,"queueName":"root.teams.etl","schedulingPolicy":"DRF","preemptable":true,"numPendingApps":0,"numActiveApps":1}]}},{"type":"fairSchedulerLeafQueueInfo","maxApps":2147483647,"minResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":8192,"minimumAllocation":1024,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":4,"minimumAllocation":1,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"maxResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"usedResources":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}},"amUsedResources":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"amMaxResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"demandResources":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}},"steadyFairResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"fairResources":{"memory":24576,"vCores":24,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":24576},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":24}]}},"clusterResources":{"memory":49152,"vCores":48,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":49152},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":48}]}},"reservedResources":{"memory":0,"vCores":0,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":0},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":0}]}},"allocatedContainers":7,"reservedContainers":0,"queueName":"root.default","schedulingPolicy":"DRF","preemptable":true,"numPendingApps":0,"numActiveApps":2}]}}}}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/nodes
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/nodes
  status: 200
  headers:
    Content-Type: application/json
  body: '{"nodes":{"node":[{"rack":"/rack1","state":"RUNNING","id":"127.0.0.22:18041","nodeHostName":"127.0.0.22","nodeHTTPAddress":"127.0.0.22:18042","lastHealthUpdate":1798205632291,"version":"2.10.2","healthReport":"","numContainers":1,"usedMemoryMB":1024,"availMemoryMB":7168,"usedVirtualCores":1,"availableVirtualCores":7,"memUtilization":12.484441,"cpuUtilization":99.90035,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":3009,"nodeVirtualMemoryMB":3009,"nodeCPUUsage":1.99800705909729,"aggregatedContainersPhysicalMemoryMB":5,"aggregatedContainersVirtualMemoryMB":9,"containersCPUUsage":1.0089999437332153},"usedResource":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"availableResource":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}}},{"rack":"/rack2","state":"RUNNING","id":"127.0.0.24:18041","nodeHostName":"127.0.0.24","nodeHTTPAddress":"127.0.0.24:18042","lastHealthUpdate":1798205631877,"version":"2.10.2","healthReport":"","numContainers":2,"usedMemoryMB":2048,"availMemoryMB":6144,"usedVirtualCores":2,"availableVirtualCores":6,"memUtilization":12.289436,"cpuUtilization":99.95003,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":2962,"nodeVirtualMemoryMB":2962,"nodeCPUUsage":1.9990005493164062,"aggregatedContainersPhysicalMemoryMB":7,"aggregatedContainersVirtualMemoryMB":11,"containersCPUUsage":0.9679999947547913},"usedResource":{"memory":2048,"vCores":2,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":2048},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":2}]}},"availableResource":{"memory":6144,"vCores":6,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":6144},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":6}]}}},{"rack":"/rack3","state":"RUNNING","id":"127.0.0.26:18041","nodeHostName":"127.0.0.26","nodeHTTPAddress":"127.0.0.26:18042","lastHealthUpdate":1798205632024,"version":"2.10.2","healthReport":"","numContainers":1,"usedMemoryMB":1024,"availMemoryMB":7168,"usedVirtualCores":1,"availableVirtualCores":7,"memUtilization":12.289436,"cpuUtilization":99.75186,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":2962,"nodeVirtualMemoryMB":2962,"nodeCPUUsage":1.9950371980667114,"aggregatedContainersPhysicalMemoryMB":6,"aggregatedContainersVirtualMemoryMB":9,"containersCPUUsage":0.968999981880188},"usedResource":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"availableResource":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}}},{"rack":"/rack2","state":"RUNNING","id":"127.0.0.23:18041","nodeHostName":"127.0.0.23","nodeHTTPAddress":"127.0.0.23:18042","lastHealthUpdate":1798205632308,"version":"2.10.2","healthReport":"","numContainers":1,"usedMemoryMB":1024,"availMemoryMB":7168,"usedVirtualCores":1,"availableVirtualCores":7,"memUtilization":12.484441,"cpuUtilization":99.95003,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":3009,"nodeVirtualMemoryMB":3009,"nodeCPUUsage":1.9990005493164062,"aggregatedContainersPhysicalMemoryMB":5,"aggregatedContainersVirtualMemoryMB":9,"containersCPUUsage":0.9869999885559082},"usedResource":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"availableResource":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}}},{"rack":"/rack1","state":"RUNNING","id":"127.0.0.21:18041","nodeHostName":"127.0.0.21","nodeHTTPAddress":"127.0.0.21:18042","lastHealthUpdate":1798205632092,"version":"2.10.2","healthReport":"","numContainers":5,"usedMemoryMB":5120,"availMemoryMB":3072,"usedVirtualCores":5,"availableVirtualCores":3,"memUtilization":12.194009,"cpuUtilization":99.45027,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":2939,"nodeVirtualMemoryMB":2939,"nodeCPUUsage":1.989005446434021,"aggregatedContainersPhysicalMemoryMB":10,"aggregatedContainersVirtualMemoryMB":17,"containersCPUUsage":1.0190000534057617},"usedResource":{"memory":5120,"vCores":5,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":5120},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":5}]}},"availableResource":{"memory":3072,"vCores":3,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":3072},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":3}]}}},{"rack":"/rack3","state":"RUNNING","id":"127.0.0.25:18041","nodeHostName":"127.0.0.25","nodeHTTPAddress":"127.0.0.25:18042","lastHealthUpdate":1798205631906,"version":"2.10.2","healthReport":"","numContainers":1,"usedMemoryMB":1024,"availMemoryMB":7168,"usedVirtualCores":1,"availableVirtualCores":7,"memUtilization":12.194009,"cpuUtilization":99.85023,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,"resourceUtilization":{"nodePhysicalMemoryMB":2939,"nodeVirtualMemoryMB":2939,"nodeCPUUsage":1.997004508972168,"aggregatedContainersPhysicalMemoryMB":5,"aggregatedContainersVirtualMemoryMB":9,"containersCPUUsage":0.9679999947547913},"usedResource":{"memory":1024,"vCores":1,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":1024},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":1}]}},"availableResource":{"memory":7168,"vCores":7,"resourceInformations":{"resourceInformation":[{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"memory-mb","resourceType":"COUNTABLE","units":"Mi","value":7168},{"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":"vcores","resourceType":"COUNTABLE","units":"","value":7}]}}}]}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/get-node-labels
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/get-node-labels
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts/appattempt_1798205655117_0001_000001/containers
  status: 200
  headers:
    Content-Type: application/json
  body: 'null'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 200
  headers:
    Content-Type: application/json
  body: '{"apps":{"app":[{"id":"application_1798205655117_0004","user":"mallory","name":"spread","queue":"root.default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205686976,"launchTime":-1,"finishedTime":0,"elapsedTime":13465,"amRPCAddress":":0","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":62810,"vcoreSeconds":60,"queueUsagePercentage":25.0,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"62810"},"entry":{"key":"vcores","value":"60"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205655117_0003","user":"alice","name":"packed","queue":"root.teams.etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205678148,"launchTime":-1,"finishedTime":0,"elapsedTime":22294,"amRPCAddress":":0","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":80270,"vcoreSeconds":76,"queueUsagePercentage":16.666668,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"80270"},"entry":{"key":"vcores","value":"76"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205655117_0002","user":"bob","name":"waiting","queue":"root.default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205668355,"launchTime":1798205669455,"finishedTime":0,"elapsedTime":32087,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":32062,"vcoreSeconds":31,"queueUsagePercentage":4.166667,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"32062"},"entry":{"key":"vcores","value":"31"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}]}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 200
  headers:
    Content-Type: application/json
  body: '{"apps":{"app":[{"id":"application_1798205655117_0004","user":"mallory","name":"spread","queue":"root.default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":62810,"vcoreSeconds":60,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"62810"},"entry":{"key":"vcores","value":"60"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205655117_0003","user":"alice","name":"packed","queue":"root.teams.etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":80270,"vcoreSeconds":76,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"80270"},"entry":{"key":"vcores","value":"76"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}},{"id":"application_1798205655117_0002","user":"bob","name":"waiting","queue":"root.default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":32062,"vcoreSeconds":31,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"32062"},"entry":{"key":"vcores","value":"31"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}]}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0004","user":"mallory","name":"spread","queue":"root.default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205686976,"launchTime":-1,"finishedTime":0,"elapsedTime":13657,"amRPCAddress":":0","allocatedMB":6144,"allocatedVCores":6,"reservedMB":0,"reservedVCores":0,"runningContainers":6,"memorySeconds":62810,"vcoreSeconds":60,"queueUsagePercentage":25.0,"clusterUsagePercentage":12.5,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"62810"},"entry":{"key":"vcores","value":"60"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0004","user":"mallory","name":"spread","queue":"root.default","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":62810,"vcoreSeconds":60,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"62810"},"entry":{"key":"vcores","value":"60"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/state
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/state
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/state
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/state
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/state
  status: 200
  headers:
    Content-Type: application/json
  body: '{"state":"RUNNING"}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205686992,"finishedTime":0,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205655117_0004_000001"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts/appattempt_1798205655117_0004_000001/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"container":[{"containerId":"container_1798205655117_0004_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.24:18041","priority":"3","startedTime":"1798205687581","finishedTime":"0","elapsedTime":"13493","logUrl":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0004_01_000001/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.24:18042","nodeId":"127.0.0.24:18041"},{"containerId":"container_1798205655117_0004_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.25:18041","priority":"4","startedTime":"1798205687601","finishedTime":"0","elapsedTime":"13473","logUrl":"http://127.0.0.25:18042/node/containerlogs/container_1798205655117_0004_01_000002/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.25:18042","nodeId":"127.0.0.25:18041"},{"containerId":"container_1798205655117_0004_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.21:18041","priority":"0","startedTime":"1798205687620","finishedTime":"0","elapsedTime":"13454","logUrl":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0004_01_000003/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.21:18042","nodeId":"127.0.0.21:18041"},{"containerId":"container_1798205655117_0004_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.26:18041","priority":"5","startedTime":"1798205687639","finishedTime":"0","elapsedTime":"13435","logUrl":"http://127.0.0.26:18042/node/containerlogs/container_1798205655117_0004_01_000004/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.26:18042","nodeId":"127.0.0.26:18041"},{"containerId":"container_1798205655117_0004_01_000005","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.22:18041","priority":"1","startedTime":"1798205687777","finishedTime":"0","elapsedTime":"13297","logUrl":"http://127.0.0.22:18042/node/containerlogs/container_1798205655117_0004_01_000005/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.22:18042","nodeId":"127.0.0.22:18041"},{"containerId":"container_1798205655117_0004_01_000006","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.23:18041","priority":"2","startedTime":"1798205687847","finishedTime":"0","elapsedTime":"13227","logUrl":"http://127.0.0.23:18042/node/containerlogs/container_1798205655117_0004_01_000006/mallory","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.23:18042","nodeId":"127.0.0.23:18041"}]}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts/appattempt_1798205655117_0004_000001/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts/appattempt_1798205655117_0004_000009/containers
  status: 500
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"WebApplicationException","message":"org.apache.hadoop.yarn.exceptions.YarnException: User stranger does not have privilege to see this application application_1798205655117_0004","javaClassName":"javax.ws.rs.WebApplicationException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/appattempts/appattempt_1798205655117_0004_000009/containers
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205655117_0004_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0003","user":"alice","name":"packed","queue":"root.teams.etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205678148,"launchTime":-1,"finishedTime":0,"elapsedTime":23268,"amRPCAddress":":0","allocatedMB":4096,"allocatedVCores":4,"reservedMB":0,"reservedVCores":0,"runningContainers":4,"memorySeconds":80270,"vcoreSeconds":76,"queueUsagePercentage":16.666668,"clusterUsagePercentage":8.333334,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"80270"},"entry":{"key":"vcores","value":"76"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0003","user":"alice","name":"packed","queue":"root.teams.etl","state":"RUNNING","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"ApplicationMaster","trackingUrl":"http://N/A","diagnostics":"","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":80270,"vcoreSeconds":76,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"80270"},"entry":{"key":"vcores","value":"76"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":true,"timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205678174,"finishedTime":0,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205655117_0003_000001"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts/appattempt_1798205655117_0003_000001/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"container":[{"containerId":"container_1798205655117_0003_01_000004","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.21:18041","priority":"3","startedTime":"1798205681625","finishedTime":"0","elapsedTime":"20116","logUrl":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000004/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.21:18042","nodeId":"127.0.0.21:18041"},{"containerId":"container_1798205655117_0003_01_000002","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.21:18041","priority":"1","startedTime":"1798205680575","finishedTime":"0","elapsedTime":"21166","logUrl":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000002/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.21:18042","nodeId":"127.0.0.21:18041"},{"containerId":"container_1798205655117_0003_01_000003","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.21:18041","priority":"2","startedTime":"1798205681109","finishedTime":"0","elapsedTime":"20632","logUrl":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000003/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.21:18042","nodeId":"127.0.0.21:18041"},{"containerId":"container_1798205655117_0003_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.21:18041","priority":"0","startedTime":"1798205680064","finishedTime":"0","elapsedTime":"21677","logUrl":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000001/alice","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.21:18042","nodeId":"127.0.0.21:18041"}]}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts/appattempt_1798205655117_0003_000001/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts/appattempt_1798205655117_0003_000009/containers
  status: 500
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"WebApplicationException","message":"org.apache.hadoop.yarn.exceptions.YarnException: User stranger does not have privilege to see this application application_1798205655117_0003","javaClassName":"javax.ws.rs.WebApplicationException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/appattempts/appattempt_1798205655117_0003_000009/containers
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205655117_0003_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0002","user":"bob","name":"waiting","queue":"root.default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205668355,"launchTime":1798205669455,"finishedTime":0,"elapsedTime":33533,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0002_01_000001/bob","amHostHttpAddress":"127.0.0.24:18042","allocatedMB":1024,"allocatedVCores":1,"reservedMB":0,"reservedVCores":0,"runningContainers":1,"memorySeconds":32062,"vcoreSeconds":31,"queueUsagePercentage":4.166667,"clusterUsagePercentage":2.0833335,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"32062"},"entry":{"key":"vcores","value":"31"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0002","user":"bob","name":"waiting","queue":"root.default","state":"ACCEPTED","finalStatus":"UNDEFINED","progress":0.0,"trackingUI":"UNASSIGNED","diagnostics":"AM container is launched, waiting for AM container to Register with RM","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":32062,"vcoreSeconds":31,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"32062"},"entry":{"key":"vcores","value":"31"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/state
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/state
  status: 200
  headers:
    Content-Type: application/json
  body: '{"state":"ACCEPTED"}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205668480,"finishedTime":0,"containerId":"container_1798205655117_0002_01_000001","nodeHttpAddress":"127.0.0.24:18042","nodeId":"127.0.0.24:18041","logsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0002_01_000001/bob","blacklistedNodes":"","nodesBlacklistedBySystem":"","appAttemptId":"appattempt_1798205655117_0002_000001"}]}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205668480,"finishedTime":0,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205655117_0002_000001"}]}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts/appattempt_1798205655117_0002_000001/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"container":{"containerId":"container_1798205655117_0002_01_000001","allocatedMB":"1024","allocatedVCores":"1","assignedNodeId":"127.0.0.24:18041","priority":"0","startedTime":"1798205669130","finishedTime":"0","elapsedTime":"32927","logUrl":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0002_01_000001/bob","containerExitStatus":"0","containerState":"RUNNING","nodeHttpAddress":"http://127.0.0.24:18042","nodeId":"127.0.0.24:18041"}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts/appattempt_1798205655117_0002_000001/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts/appattempt_1798205655117_0002_000009/containers
  status: 500
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"WebApplicationException","message":"org.apache.hadoop.yarn.exceptions.YarnException: User stranger does not have privilege to see this application application_1798205655117_0002","javaClassName":"javax.ws.rs.WebApplicationException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/appattempts/appattempt_1798205655117_0002_000009/containers
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205655117_0002_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0001","user":"carol","name":"killed","queue":"root.default","state":"KILLED","finalStatus":"KILLED","progress":100.0,"trackingUI":"History","trackingUrl":"http://localhost:18188/cluster/app/application_1798205655117_0001","diagnostics":"Application application_1798205655117_0001 was killed by user yarn","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":1798205661474,"launchTime":1798205666348,"finishedTime":1798205667525,"elapsedTime":6051,"amContainerLogs":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0001_01_000001/carol","amHostHttpAddress":"127.0.0.24:18042","allocatedMB":-1,"allocatedVCores":-1,"reservedMB":-1,"reservedVCores":-1,"runningContainers":-1,"memorySeconds":5428,"vcoreSeconds":5,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"5428"},"entry":{"key":"vcores","value":"5"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"logAggregationStatus":"DISABLED","unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001
  status: 200
  headers:
    Content-Type: application/json
  body: '{"app":{"id":"application_1798205655117_0001","user":"carol","name":"killed","queue":"root.default","state":"KILLED","finalStatus":"KILLED","progress":100.0,"trackingUI":"History","trackingUrl":"http://localhost:18188/cluster/app/application_1798205655117_0001","diagnostics":"Application application_1798205655117_0001 was killed by user yarn","clusterId":1798205655117,"applicationType":"YARN","applicationTags":"","priority":0,"startedTime":0,"launchTime":0,"finishedTime":0,"elapsedTime":0,"allocatedMB":0,"allocatedVCores":0,"reservedMB":0,"reservedVCores":0,"runningContainers":0,"memorySeconds":5428,"vcoreSeconds":5,"queueUsagePercentage":0.0,"clusterUsagePercentage":0.0,"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"5428"},"entry":{"key":"vcores","value":"5"}},"preemptedResourceMB":0,"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":null,"unmanagedApplication":false,"appNodeLabelExpression":"","amNodeLabelExpression":"","timeouts":{"timeout":[{"type":"LIFETIME","expiryTime":"UNLIMITED","remainingTimeInSeconds":-1}]}}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/state
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/state
  - stranger PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/state
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/state
  status: 200
  headers:
    Content-Type: application/json
  body: '{"state":"KILLED"}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205661914,"finishedTime":1798205667399,"containerId":"container_1798205655117_0001_01_000001","nodeHttpAddress":"127.0.0.24:18042","nodeId":"127.0.0.24:18041","logsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0001_01_000001/carol","blacklistedNodes":"","nodesBlacklistedBySystem":"","appAttemptId":"appattempt_1798205655117_0001_000001"}]}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts
  status: 200
  headers:
    Content-Type: application/json
  body: '{"appAttempts":{"appAttempt":[{"id":1,"startTime":1798205661914,"finishedTime":1798205667399,"containerId":"","nodeHttpAddress":"","nodeId":"","logsLink":"","blacklistedNodes":"","appAttemptId":"appattempt_1798205655117_0001_000001"}]}}'
- calls:
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts/appattempt_1798205655117_0001_000001/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts/appattempt_1798205655117_0001_000009/containers
  status: 500
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"WebApplicationException","message":"org.apache.hadoop.yarn.exceptions.YarnException: User stranger does not have privilege to see this application application_1798205655117_0001","javaClassName":"javax.ws.rs.WebApplicationException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0001/appattempts/appattempt_1798205655117_0001_000009/containers
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException: ApplicationAttempt with id ''appattempt_1798205655117_0001_000009'' doesn''t exist in RM.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/state
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/state
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts
  - stranger PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/state
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/state
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"java.lang.Exception: app with id: application_1_0001 not found","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000001/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000001/containers
  - yarn GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000009/containers
  - stranger GET http://127.0.0.1:18188/ws/v1/cluster/apps/application_1_0001/appattempts/appattempt_1_0001_000009/containers
  status: 404
  headers:
    Content-Type: application/json
  body: '{"RemoteException":{"exception":"NotFoundException","message":"org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException: Application with id ''application_1_0001'' doesn''t exist in RM. Please check that the job submission was successful.","javaClassName":"org.apache.hadoop.yarn.webapp.NotFoundException"}}'
- calls:
  - yarn GET http://127.0.0.21:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.21:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0003_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000001/alice","nodeId":"127.0.0.21:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]},{"id":"container_1798205655117_0003_01_000002","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000002/alice","nodeId":"127.0.0.21:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]},{"id":"container_1798205655117_0003_01_000003","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000003/alice","nodeId":"127.0.0.21:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]},{"id":"container_1798205655117_0003_01_000004","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"alice","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0003_01_000004/alice","nodeId":"127.0.0.21:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]},{"id":"container_1798205655117_0004_01_000003","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.21:18042/node/containerlogs/container_1798205655117_0004_01_000003/mallory","nodeId":"127.0.0.21:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.21:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.21:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000003\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000003\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000003\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6603\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 5,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 5,\n    \"PMemUsageMBHistogramNumUsage\" : 4,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 5,\n    \"PCpuUsagePercentAvgPercents\" : 23.4,\n    \"PCpuUsagePercentStdevPercents\" : 1.51657508881031,\n    \"PCpuUsagePercentIMinPercents\" : 22.0,\n    \"PCpuUsagePercentIMaxPercents\" : 25.0,\n    \"PCpuUsagePercentMinPercents\" : 22.0,\n    \"PCpuUsagePercentMaxPercents\" : 25.0,\n    \"PCpuUsagePercentINumUsage\" : 5,\n    \"PCpuUsagePercentHistogramNumUsage\" : 4,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 23,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 25,\n    \"MilliVcoreUsageNumUsage\" : 5,\n    \"MilliVcoreUsageAvgMilliVcores\" : 957.6,\n    \"MilliVcoreUsageStdevMilliVcores\" : 58.1188437600061,\n    \"MilliVcoreUsageIMinMilliVcores\" : 889.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1019.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 889.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1019.0,\n    \"MilliVcoreUsageINumUsage\" : 5,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 78,\n    \"localizationDurationMs\" : 0,\n    \"StartTime\" : 1798205688666,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0003_01_000004\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0003_01_000004\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0003_01_000004\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6395\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 8,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 8,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 8,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 8,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 8,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 8,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 441,\n    \"localizationDurationMs\" : 1,\n    \"StartTime\" : 1798205682724,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0003_01_000002\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0003_01_000002\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0003_01_000002\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6370\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 8,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 8,\n    \"PMemUsageMBHistogramNumUsage\" : 8,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 8,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 8,\n    \"PCpuUsagePercentHistogramNumUsage\" : 8,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 8,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 8,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 348,\n    \"localizationDurationMs\" : 1,\n    \"StartTime\" : 1798205682416,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0003_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0003_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0003_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6332\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 7,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 7,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 7,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 7,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 7,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 7,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 553,\n    \"localizationDurationMs\" : 65,\n    \"StartTime\" : 1798205681642,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0003_01_000003\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0003_01_000003\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0003_01_000003\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6379\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 7,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 7,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 7,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 7,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 7,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 7,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 361,\n    \"localizationDurationMs\" : 0,\n    \"StartTime\" : 1798205682546,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.22:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.22:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0004_01_000005","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.22:18042/node/containerlogs/container_1798205655117_0004_01_000005/mallory","nodeId":"127.0.0.22:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.22:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.22:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000005\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000005\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000005\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6734\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 5,\n    \"PMemUsageMBsAvgMBs\" : 5.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 5.0,\n    \"PMemUsageMBsIMaxMBs\" : 5.0,\n    \"PMemUsageMBsMinMBs\" : 5.0,\n    \"PMemUsageMBsMaxMBs\" : 5.0,\n    \"PMemUsageMBsINumUsage\" : 5,\n    \"PMemUsageMBHistogramNumUsage\" : 5,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 5,\n    \"PCpuUsagePercentNumUsage\" : 5,\n    \"PCpuUsagePercentAvgPercents\" : 23.0,\n    \"PCpuUsagePercentStdevPercents\" : 1.4142135623730954,\n    \"PCpuUsagePercentIMinPercents\" : 22.0,\n    \"PCpuUsagePercentIMaxPercents\" : 25.0,\n    \"PCpuUsagePercentMinPercents\" : 22.0,\n    \"PCpuUsagePercentMaxPercents\" : 25.0,\n    \"PCpuUsagePercentINumUsage\" : 5,\n    \"PCpuUsagePercentHistogramNumUsage\" : 5,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 22,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 24,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 25,\n    \"MilliVcoreUsageNumUsage\" : 5,\n    \"MilliVcoreUsageAvgMilliVcores\" : 937.4,\n    \"MilliVcoreUsageStdevMilliVcores\" : 47.14127702979629,\n    \"MilliVcoreUsageIMinMilliVcores\" : 897.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1009.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 897.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1009.0,\n    \"MilliVcoreUsageINumUsage\" : 5,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 651,\n    \"localizationDurationMs\" : 32,\n    \"StartTime\" : 1798205691200,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.23:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.23:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0004_01_000006","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.23:18042/node/containerlogs/container_1798205655117_0004_01_000006/mallory","nodeId":"127.0.0.23:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.23:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.23:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000006\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000006\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000006\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6783\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 4,\n    \"PMemUsageMBsAvgMBs\" : 5.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 5.0,\n    \"PMemUsageMBsIMaxMBs\" : 5.0,\n    \"PMemUsageMBsMinMBs\" : 5.0,\n    \"PMemUsageMBsMaxMBs\" : 5.0,\n    \"PMemUsageMBsINumUsage\" : 4,\n    \"PMemUsageMBHistogramNumUsage\" : 4,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 5,\n    \"PCpuUsagePercentNumUsage\" : 4,\n    \"PCpuUsagePercentAvgPercents\" : 23.25,\n    \"PCpuUsagePercentStdevPercents\" : 0.9574271077563377,\n    \"PCpuUsagePercentIMinPercents\" : 22.0,\n    \"PCpuUsagePercentIMaxPercents\" : 24.0,\n    \"PCpuUsagePercentMinPercents\" : 22.0,\n    \"PCpuUsagePercentMaxPercents\" : 24.0,\n    \"PCpuUsagePercentINumUsage\" : 4,\n    \"PCpuUsagePercentHistogramNumUsage\" : 4,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 23,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 24,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 24,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 24,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 24,\n    \"MilliVcoreUsageNumUsage\" : 4,\n    \"MilliVcoreUsageAvgMilliVcores\" : 951.25,\n    \"MilliVcoreUsageStdevMilliVcores\" : 43.39258769267702,\n    \"MilliVcoreUsageIMinMilliVcores\" : 901.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 988.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 901.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 988.0,\n    \"MilliVcoreUsageINumUsage\" : 4,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 792,\n    \"localizationDurationMs\" : 51,\n    \"StartTime\" : 1798205692649,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.24:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.24:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0002_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"bob","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0002_01_000001/bob","nodeId":"127.0.0.24:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]},{"id":"container_1798205655117_0004_01_000001","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.24:18042/node/containerlogs/container_1798205655117_0004_01_000001/mallory","nodeId":"127.0.0.24:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.24:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.24:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0002_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0002_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0002_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"5991\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 16,\n    \"PMemUsageMBsAvgMBs\" : 1.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 1.0,\n    \"PMemUsageMBsIMaxMBs\" : 1.0,\n    \"PMemUsageMBsMinMBs\" : 1.0,\n    \"PMemUsageMBsMaxMBs\" : 1.0,\n    \"PMemUsageMBsINumUsage\" : 16,\n    \"PMemUsageMBHistogramNumUsage\" : 16,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 1,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 1,\n    \"PCpuUsagePercentNumUsage\" : 16,\n    \"PCpuUsagePercentAvgPercents\" : 0.0,\n    \"PCpuUsagePercentStdevPercents\" : 0.0,\n    \"PCpuUsagePercentIMinPercents\" : 0.0,\n    \"PCpuUsagePercentIMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentMinPercents\" : 0.0,\n    \"PCpuUsagePercentMaxPercents\" : 1.401298464324817E-45,\n    \"PCpuUsagePercentINumUsage\" : 16,\n    \"PCpuUsagePercentHistogramNumUsage\" : 16,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 0,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 0,\n    \"MilliVcoreUsageNumUsage\" : 16,\n    \"MilliVcoreUsageAvgMilliVcores\" : 0.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageMinMilliVcores\" : 0.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1.401298464324817E-45,\n    \"MilliVcoreUsageINumUsage\" : 16,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 259,\n    \"localizationDurationMs\" : 0,\n    \"StartTime\" : 1798205669412,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  }, {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000001\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000001\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000001\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6546\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 7,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 7,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 7,\n    \"PCpuUsagePercentAvgPercents\" : 24.571428571428573,\n    \"PCpuUsagePercentStdevPercents\" : 3.59894164336975,\n    \"PCpuUsagePercentIMinPercents\" : 22.0,\n    \"PCpuUsagePercentIMaxPercents\" : 32.0,\n    \"PCpuUsagePercentMinPercents\" : 22.0,\n    \"PCpuUsagePercentMaxPercents\" : 32.0,\n    \"PCpuUsagePercentINumUsage\" : 7,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 24,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 26,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 32,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 32,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 32,\n    \"MilliVcoreUsageNumUsage\" : 7,\n    \"MilliVcoreUsageAvgMilliVcores\" : 1004.7142857142857,\n    \"MilliVcoreUsageStdevMilliVcores\" : 145.23970334784985,\n    \"MilliVcoreUsageIMinMilliVcores\" : 891.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1311.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 891.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1311.0,\n    \"MilliVcoreUsageINumUsage\" : 7,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 142,\n    \"localizationDurationMs\" : 1,\n    \"StartTime\" : 1798205688021,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.25:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.25:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0004_01_000002","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.25:18042/node/containerlogs/container_1798205655117_0004_01_000002/mallory","nodeId":"127.0.0.25:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.25:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.25:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000002\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000002\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000002\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6638\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 7,\n    \"PMemUsageMBsAvgMBs\" : 5.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 5.0,\n    \"PMemUsageMBsIMaxMBs\" : 5.0,\n    \"PMemUsageMBsMinMBs\" : 5.0,\n    \"PMemUsageMBsMaxMBs\" : 5.0,\n    \"PMemUsageMBsINumUsage\" : 7,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 5,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 5,\n    \"PCpuUsagePercentNumUsage\" : 7,\n    \"PCpuUsagePercentAvgPercents\" : 23.714285714285715,\n    \"PCpuUsagePercentStdevPercents\" : 2.690370836538197,\n    \"PCpuUsagePercentIMinPercents\" : 21.0,\n    \"PCpuUsagePercentIMaxPercents\" : 29.0,\n    \"PCpuUsagePercentMinPercents\" : 21.0,\n    \"PCpuUsagePercentMaxPercents\" : 29.0,\n    \"PCpuUsagePercentINumUsage\" : 7,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 23,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 29,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 29,\n    \"MilliVcoreUsageNumUsage\" : 7,\n    \"MilliVcoreUsageAvgMilliVcores\" : 965.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 103.20368210485515,\n    \"MilliVcoreUsageIMinMilliVcores\" : 877.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1169.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 877.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1169.0,\n    \"MilliVcoreUsageINumUsage\" : 7,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 379,\n    \"localizationDurationMs\" : 14,\n    \"StartTime\" : 1798205688453,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - yarn GET http://127.0.0.26:18042/ws/v1/node/containers
  - stranger GET http://127.0.0.26:18042/ws/v1/node/containers
  status: 200
  headers:
    Content-Type: application/json
  body: '{"containers":{"container":[{"id":"container_1798205655117_0004_01_000004","state":"RUNNING","exitCode":-1000,"diagnostics":"","user":"mallory","totalMemoryNeededMB":1024,"totalVCoresNeeded":1,"executionType":"GUARANTEED","containerLogsLink":"http://127.0.0.26:18042/node/containerlogs/container_1798205655117_0004_01_000004/mallory","nodeId":"127.0.0.26:18041","containerLogFiles":["prelaunch.err","prelaunch.out"]}]}}'
- calls:
  - yarn GET http://127.0.0.26:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  - stranger GET http://127.0.0.26:18042/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*
  status: 200
  headers:
    Content-Type: application/json; charset=utf-8
  body: "{\n  \"beans\" : [ {\n    \"name\" : \"Hadoop:service=NodeManager,name=ContainerResource_container_1798205655117_0004_01_000004\",\n    \"modelerType\" : \"ContainerResource_container_1798205655117_0004_01_000004\",\n    \"tag.ContainerResource\" : \"container_1798205655117_0004_01_000004\",\n    \"tag.Context\" : \"container\",\n    \"tag.ContainerPid\" : \"6684\",\n    \"tag.Hostname\" : \"lab-host\",\n    \"PMemUsageMBsNumUsage\" : 7,\n    \"PMemUsageMBsAvgMBs\" : 6.0,\n    \"PMemUsageMBsStdevMBs\" : 0.0,\n    \"PMemUsageMBsIMinMBs\" : 6.0,\n    \"PMemUsageMBsIMaxMBs\" : 6.0,\n    \"PMemUsageMBsMinMBs\" : 6.0,\n    \"PMemUsageMBsMaxMBs\" : 6.0,\n    \"PMemUsageMBsINumUsage\" : 7,\n    \"PMemUsageMBHistogramNumUsage\" : 7,\n    \"PMemUsageMBHistogram50thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram75thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram90thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram95thPercentileMBs\" : 6,\n    \"PMemUsageMBHistogram99thPercentileMBs\" : 6,\n    \"PCpuUsagePercentNumUsage\" : 7,\n    \"PCpuUsagePercentAvgPercents\" : 23.571428571428573,\n    \"PCpuUsagePercentStdevPercents\" : 1.5118578920369092,\n    \"PCpuUsagePercentIMinPercents\" : 22.0,\n    \"PCpuUsagePercentIMaxPercents\" : 26.0,\n    \"PCpuUsagePercentMinPercents\" : 22.0,\n    \"PCpuUsagePercentMaxPercents\" : 26.0,\n    \"PCpuUsagePercentINumUsage\" : 7,\n    \"PCpuUsagePercentHistogramNumUsage\" : 7,\n    \"PCpuUsagePercentHistogram50thPercentilePercents\" : 23,\n    \"PCpuUsagePercentHistogram75thPercentilePercents\" : 25,\n    \"PCpuUsagePercentHistogram90thPercentilePercents\" : 26,\n    \"PCpuUsagePercentHistogram95thPercentilePercents\" : 26,\n    \"PCpuUsagePercentHistogram99thPercentilePercents\" : 26,\n    \"MilliVcoreUsageNumUsage\" : 7,\n    \"MilliVcoreUsageAvgMilliVcores\" : 959.0,\n    \"MilliVcoreUsageStdevMilliVcores\" : 52.03204141039761,\n    \"MilliVcoreUsageIMinMilliVcores\" : 906.0,\n    \"MilliVcoreUsageIMaxMilliVcores\" : 1043.0,\n    \"MilliVcoreUsageMinMilliVcores\" : 906.0,\n    \"MilliVcoreUsageMaxMilliVcores\" : 1043.0,\n    \"MilliVcoreUsageINumUsage\" : 7,\n    \"pMemLimitMBs\" : 1024,\n    \"vMemLimitMBs\" : 2150,\n    \"vCoreLimit\" : 1,\n    \"launchDurationMs\" : 237,\n    \"localizationDurationMs\" : 25,\n    \"StartTime\" : 1798205689572,\n    \"FinishTime\" : 0,\n    \"ExitCode\" : 0\n  } ]\n}"
- calls:
  - stranger PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/state
  status: 403
  headers:
    Content-Type: application/json
  body: Unauthorized attempt to kill appid application_1798205655117_0004 by remote user stranger
- calls:
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0004/state
  status: 200
  headers:
    Content-Type: application/json
  body: '{"state":"KILLING"}'
- calls:
  - stranger PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0003/state
  status: 403
  headers:
    Content-Type: application/json
  body: Unauthorized attempt to kill appid application_1798205655117_0003 by remote user stranger
- calls:
  - stranger PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/state
  status: 403
  headers:
    Content-Type: application/json
  body: Unauthorized attempt to kill appid application_1798205655117_0002 by remote user stranger
- calls:
  - yarn PUT http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/state
  status: 202
  headers:
    Content-Type: application/json
    Location: http://127.0.0.1:18188/ws/v1/cluster/apps/application_1798205655117_0002/state
  body: '{"state":"ACCEPTED"}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/info
  - stranger GET http://127.0.0.1:18088/ws/v1/cluster/info
  status: 200
  headers:
    Content-Type: application/json
  body: '{"clusterInfo":{"id":1798205623087,"startedOn":1798205623087,"state":"STARTED","haState":"STANDBY","rmStateStoreName":"org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore","resourceManagerVersion":"2.10.2","resourceManagerBuildVersion":"2.10.2 from 965fd380006fa78b2315668fbc7eb432e1d8200f by ubuntu source checksum 332d49624f6d2fd6fb142861335c939","resourceManagerVersionBuiltOn":"2022-05-25T00:20Z","hadoopVersion":"2.10.2","hadoopBuildVersion":"2.10.2 from 965fd380006fa78b2315668fbc7eb432e1d8200f by ubuntu source checksum d3ab737f7788f05d467784f0a86573fe","hadoopVersionBuiltOn":"2022-05-25T00:12Z","haZooKeeperConnectionState":"CONNECTED"}}'
- calls:
  - yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 307
  headers:
    Content-Type: text/plain; charset=UTF-8
    Location: http://localhost:18188/ws/v1/cluster/apps?states=NEW%2CNEW_SAVING%2CSUBMITTED%2CACCEPTED%2CRUNNING&user.name=yarn
  body: 'This is standby RM. The redirect url is: /ws/v1/cluster/apps?states=NEW%2CNEW_SAVING%2CSUBMITTED%2CACCEPTED%2CRUNNING&amp;user.name=yarn

    '
- calls:
  - yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205655117_0004/state
  status: 307
  headers:
    Content-Type: text/plain; charset=UTF-8
    Location: http://localhost:18188/ws/v1/cluster/apps/application_1798205655117_0004/state?user.name=yarn
  body: 'This is standby RM. The redirect url is: /ws/v1/cluster/apps/application_1798205655117_0004/state?user.name=yarn

    '
- calls:
  - alone yarn GET http://127.0.0.1:18088/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING
  status: 307
  headers:
    Content-Type: text/plain; charset=UTF-8
    Refresh: 7;url=http://localhost:18088/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING&user.name=yarn&next.refresh.interval=1
  body: 'Can not find any active RM. Will retry in next 7 seconds.

    HA Zookeeper Connection State: CONNECTED

    '
- calls:
  - alone yarn PUT http://127.0.0.1:18088/ws/v1/cluster/apps/application_1798205655117_0004/state
  status: 307
  headers:
    Content-Type: text/plain; charset=UTF-8
    Refresh: 6;url=http://localhost:18088/ws/v1/cluster/apps/application_1798205655117_0004/state?user.name=yarn&next.refresh.interval=1
  body: 'Can not find any active RM. Will retry in next 6 seconds.

    HA Zookeeper Connection State: CONNECTED

    '
conf:
- daemons: http://127.0.0.1:18188
  properties:
  - '["hadoop.http.authentication.type", "simple", false, "programatically"]'
  - '["hadoop.http.filter.initializers", "org.apache.hadoop.yarn.server.security.http.RMAuthenticationFilterInitializer,org.apache.hadoop.http.lib.StaticUserWebFilter", false, "programatically"]'
  - '["hadoop.tmp.dir", "/lab/yarn/state/rm2", false, "core-site.xml"]'
  - '["rpc.engine.org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.api.ResourceTrackerPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["yarn.nodemanager.address", "127.0.0.1:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.1", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.1:18040", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/rm2/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/rm2/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.1:18042", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.address", "127.0.0.1:18189", false, "programatically"]'
  - '["yarn.resourcemanager.address.rm2", "localhost:18189", false, "programatically"]'
  - '["yarn.resourcemanager.admin.address", "127.0.0.1:18192", false, "programatically"]'
  - '["yarn.resourcemanager.admin.address.rm2", "localhost:18192", false, "programatically"]'
  - '["yarn.resourcemanager.ha.id", "rm2", false, "programatically"]'
  - '["yarn.resourcemanager.ha.rm-ids", "rm1,rm2", false, "programatically"]'
  - '["yarn.resourcemanager.resource-tracker.address", "127.0.0.1:18191", false, "programatically"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm2", "localhost:18191", false, "programatically"]'
  - '["yarn.resourcemanager.scheduler.address", "127.0.0.1:18190", false, "programatically"]'
  - '["yarn.resourcemanager.scheduler.address.rm2", "localhost:18190", false, "programatically"]'
  - '["yarn.resourcemanager.webapp.address", "127.0.0.1:18188", false, "programatically"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/rm2/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042 http://127.0.0.26:18042
  properties:
  - '["hadoop.http.filter.initializers", "org.apache.hadoop.http.lib.StaticUserWebFilter,org.apache.hadoop.security.AuthenticationFilterInitializer", false, "programatically"]'
  - '["rpc.engine.org.apache.hadoop.yarn.server.nodemanager.api.LocalizationProtocolPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["yarn.resourcemanager.address.rm2", "127.0.0.1:18189", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.admin.address.rm2", "127.0.0.1:18192", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.id", "rm1", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.rm-ids", "rm1,rm2", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm2", "127.0.0.1:18191", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.address", "0.0.0.0:8030", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.scheduler.address.rm2", "127.0.0.1:18190", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.webapp.address", "0.0.0.0:8088", false, "yarn-default.xml"]'
- daemons: http://127.0.0.1:18188 http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042 http://127.0.0.26:18042
  properties:
  - '["hadoop.security.authentication", "simple", false, "core-default.xml"]'
  - '["hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping", false, "core-site.xml"]'
  - '["hadoop.zk.address", "127.0.0.1:12181", false, "yarn-site.xml"]'
  - '["ipc.client.connect.max.retries", "0", false, "core-site.xml"]'
  - '["mapreduce.client.genericoptionsparser.used", "true", false, "programatically"]'
  - '["net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.TableMapping", false, "core-site.xml"]'
  - '["rpc.engine.org.apache.hadoop.ipc.ProtocolMetaInfoPB", "org.apache.hadoop.ipc.ProtobufRpcEngine", false, "programatically"]'
  - '["yarn.acl.enable", "true", false, "yarn-site.xml"]'
  - '["yarn.acl.reservation-enable", "false", false, "yarn-default.xml"]'
  - '["yarn.admin.acl", "yarn", false, "yarn-site.xml"]'
  - '["yarn.client.failover-sleep-base-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.client.failover-sleep-max-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.dispatcher.exit-on-error", "true", false, "programatically"]'
  - '["yarn.nodemanager.container-diagnostics-maximum-size", "10000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-executor.class", "org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-localizer.java.opts", "-Xmx256m", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-localizer.log.level", "INFO", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-manager.thread-count", "20", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-metrics.enable", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-metrics.period-ms", "1000", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.container-metrics.unregister-delay-ms", "10000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-monitor.enabled", "true", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-monitor.procfs-tree.smaps-based-rss.enabled", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.container-retry-minimum-interval-ms", "1000", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100", false, "yarn-site.xml"]'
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
  - '["yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "auto", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.count-logical-processors-as-cores", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.cpu-vcores", "8", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.detect-hardware-capabilities", "false", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.memory-mb", "8192", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.pcores-vcores-multiplier", "1.0", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.percentage-physical-cpu-limit", "100", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resource.system-reserved-memory-mb", "-1", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.resourcemanager.minimum.version", "NONE", false, "yarn-default.xml"]'
  - '["yarn.nodemanager.vmem-check-enabled", "false", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.vmem-pmem-ratio", "2.1", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.address.rm1", "127.0.0.1:18089", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.admin.address.rm1", "127.0.0.1:18092", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.cluster-id", "lab", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.connect.retry-interval.ms", "500", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.embedded", "true", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.enabled", "true", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.automatic-failover.zk-base-path", "/yarn-leader-election", false, "yarn-default.xml"]'
  - '["yarn.resourcemanager.ha.enabled", "true", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "500", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.recovery.enabled", "true", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.resource-tracker.address.rm1", "127.0.0.1:18091", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.address.rm1", "127.0.0.1:18090", false, "yarn-site.xml"]'
  - '["yarn.resourcemanager.scheduler.class", "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler", false, "yarn-site.xml"]'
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
- daemons: http://127.0.0.21:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm1", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.21:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.21", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.21:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm1/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm1/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.21:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm1/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.22:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm2", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.22:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.22", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.22:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm2/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm2/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.22:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm2/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.23:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm3", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.23:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.23", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.23:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm3/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm3/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.23:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm3/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.24:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm4", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.24:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.24", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.24:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm4/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm4/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.24:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm4/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.25:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm5", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.25:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.25", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.25:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm5/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm5/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.25:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm5/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.26:18042
  properties:
  - '["hadoop.tmp.dir", "/lab/yarn/state/nm6", false, "core-site.xml"]'
  - '["net.topology.table.file.name", "/lab/yarn/etc-nm6/racks.txt", false, "core-site.xml"]'
  - '["yarn.nodemanager.address", "127.0.0.26:18041", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.hostname", "127.0.0.26", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.localizer.address", "127.0.0.26:18040", false, "programatically"]'
  - '["yarn.nodemanager.log-dirs", "/lab/yarn/state/nm6/logs", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.remote-app-log-dir", "/lab/yarn/state/nm6/aggregated", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.resource.memory.enforced", "false", false, "yarn-site.xml"]'
  - '["yarn.nodemanager.webapp.address", "127.0.0.26:18042", false, "yarn-site.xml"]'
  - '["yarn.scheduler.configuration.leveldb-store.path", "/lab/yarn/state/nm6/yarn/system/confstore", false, "yarn-default.xml"]'
- daemons: http://127.0.0.1:18188 http://127.0.0.21:18042 http://127.0.0.22:18042 http://127.0.0.23:18042 http://127.0.0.24:18042 http://127.0.0.25:18042
  properties:
  - '["net.topology.table.file.name", "/lab/yarn/etc/racks.txt", false, "core-site.xml"]'
