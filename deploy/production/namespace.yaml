apiVersion: v1
kind: Namespace
metadata:
  name: gitea-mcp
  labels:
    pod-security.kubernetes.io/enforce: restricted
