apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-agents
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: gitea-mcp
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: agents
          podSelector:
            matchLabels:
              gitea-mcp/client: "true"
      ports:
        - port: 8080
