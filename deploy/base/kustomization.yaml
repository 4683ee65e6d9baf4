apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - ingress.yaml
  - networkpolicy.yaml
  - poddisruptionbudget.yaml
  - service.yaml
  - serviceaccount.yaml
# The name gets a hash of the content, so a changed setting rolls the pods.
configMapGenerator:
  - name: gitea-mcp
    literals:
      - GITEA_MCP_CACHE_MB=512
      - GITEA_MCP_LOG_FORMAT=json
      - GITEA_MCP_DEFAULT_TOKEN_FILE=/etc/gitea-mcp/forge-token
      - GITEA_MCP_STATIC_TOKEN_FILE=/etc/gitea-mcp/static-token
