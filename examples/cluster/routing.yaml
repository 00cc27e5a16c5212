# Two import servers hold the same rows, and workers read them through a proxy. Each service picks its own port.
anchors:
  - &registered {serviceRegistry: registry}
routing:
  version: 1
  systemNamespaces: [Market]
  storage:
    - {name: history, dbRoot: history}
    - {name: disk1, dbRoot: disk1}
    - {name: disk2, dbRoot: disk2}
  dataImportServers:
    dis1: {endpoint: *registered, storage: disk1, failoverGroup: pair}
    dis2: {endpoint: *registered, storage: disk2, failoverGroup: pair}
  logAggregatorServers:
    aggregator:
      endpoint: *registered
      filters: [{namespaceSet: User}, {namespace: DbInternal}]
  tableDataServices:
    archive: {storage: history}
    proxy: {endpoint: *registered, sources: [dataImportServers]}
    default: {sources: [proxy, archive]}
