apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: gitea-mcp
spec:
  refreshInterval: 5m
  secretStoreRef: {kind: ClusterSecretStore, name: default} # your store
  target: {name: gitea-mcp}
  data:
    - secretKey: forge-token
      remoteRef: {key: gitea-mcp, property: forge-token}
    - secretKey: static-token
      remoteRef: {key: gitea-mcp, property: static-token}
