# A pod that calls with its ServiceAccount token. The server needs components/pods.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agents
resources:
  - agent.yaml
