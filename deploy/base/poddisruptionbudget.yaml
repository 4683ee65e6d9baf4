apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gitea-mcp
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: gitea-mcp
