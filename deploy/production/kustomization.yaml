# The one file to edit. docs/kubernetes.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gitea-mcp
resources:
  - namespace.yaml
  - ../base

images:
  - name: gitea-mcp
    newName: git.example.com/acme/gitea-mcp
    newTag: unset

# Any setting of docs/settings.md that is not a secret.
configMapGenerator:
  - name: gitea-mcp
    behavior: merge
    literals:
      - GITEA_BASE_URL=https://git.example.com
      - GITEA_MCP_ALLOWED_OWNERS=acme
      - MCP_RESOURCE_URL=https://mcp.example.com

components:
  # - ../components/traefik
  # - ../components/pods
  # - ../components/metrics
  # - ../components/external-secret

# The Ingress takes its host from MCP_RESOURCE_URL.
replacements:
  - source:
      kind: ConfigMap
      name: gitea-mcp
      fieldPath: data.MCP_RESOURCE_URL
      options: {delimiter: /, index: 2}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
