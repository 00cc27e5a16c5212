# Where tables are stored and who serves them. Running processes follow changes to this file.
routing:
  version: 1
  storage:
    - {name: default, dbRoot: .}
  dataImportServers:
    # With no endpoint, it runs inside the process that opens this folder.
    embedded: {storage: default}
