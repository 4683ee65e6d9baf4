apiVersion: v1
kind: ServiceAccount
metadata:
  name: gitea-mcp
