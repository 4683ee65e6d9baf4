# Lets pods of the namespace "agents" call with their ServiceAccount tokens.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - networkpolicy.yaml
configMapGenerator:
  - name: gitea-mcp
    behavior: merge
    literals:
      # "issuer" in: kubectl get --raw /.well-known/openid-configuration
      - K8S_ISSUER_URL=https://kubernetes.default.svc.cluster.local
      - K8S_MCP_AUDIENCE=gitea-mcp
      - K8S_MCP_SUBJECTS=system:serviceaccount:agents:*
patches:
  # The server fetches the cluster's keys with its own token.
  - target: {kind: Deployment, name: gitea-mcp}
    patch: |
      - op: replace
        path: /spec/template/spec/automountServiceAccountToken
        value: true
