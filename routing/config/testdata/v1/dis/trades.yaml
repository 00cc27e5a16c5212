endpoint: {serviceRegistry: registry}
storage: local
claims:
  - {namespace: Market, tableName: Trades}
