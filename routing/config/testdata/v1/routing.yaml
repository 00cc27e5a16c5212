anchors:
  - &ports {tailerPort: 22021, tableDataPort: 22015}
  - &dynamic {serviceRegistry: registry}
routing:
  version: 1
  systemNamespaces: [Market]
  storage:
    - {name: local, dbRoot: /intraday}
    - {name: recent, dbRoot: /recent}
    - {name: archive, dbRoot: /archive}
  dataImportServers:
    a: &member
      endpoint: {<<: *ports, host: 10.0.0.1}
      claims: [{namespace: Market}]
      failoverGroup: pair
    b:
      <<: *member
      endpoint: {<<: *ports, host: 10.0.0.2}
    watch:
      endpoint: *dynamic
      monitor: true
      filters: {namespace: Market}
    east:
      endpoint: *dynamic
      filters:
        - {namespaceSet: User, whereLocationKey: "InternalPartition.startsWith(`east`)"}
    rest:
      endpoint: *dynamic
      filters:
        - whereTableKey: NamespaceSet == `User` && Online
          whereLocationKey: "!InternalPartition.startsWith(`east`)"
  logAggregatorServers:
    internal: {endpoint: {port: 22020}, filters: {namespace: DbInternal}}
    users: {endpoint: *dynamic, filters: {namespaceSet: User}}
  tableDataServices:
    new: {storage: recent, filters: {whereLocationKey: ColumnPartition >= `2020`}}
    old: {storage: archive, filters: {whereLocationKey: ColumnPartition < `2020`}}
    proxy: {endpoint: *dynamic, sources: [dataImportServers]}
    default: {sources: [proxy, new, old]}
