# Serves /metrics on port 9090, to Prometheus in the namespace "monitoring".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - networkpolicy.yaml
configMapGenerator:
  - name: gitea-mcp
    behavior: merge
    literals:
      - GITEA_MCP_METRICS_ADDR=:9090
patches:
  - target: {kind: Deployment, name: gitea-mcp}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/ports/-
        value: {name: metrics, containerPort: 9090}
      - op: add
        path: /spec/template/metadata/annotations
        value: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
