# Has the External Secrets Operator keep the Secret "gitea-mcp".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - externalsecret.yaml
