# The Traefik that k3s ships, in place of ingress-nginx.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Ingress, name: gitea-mcp}
    patch: |
      - op: replace
        path: /spec/ingressClassName
        value: traefik
      - op: replace
        path: /metadata/annotations
        value:
          traefik.ingress.kubernetes.io/router.entrypoints: websecure
  - target: {kind: NetworkPolicy, name: allow-ingress-controller}
    patch: |
      - op: replace
        path: /spec/ingress/0/from/0
        value:
          namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
          podSelector:
            matchLabels:
              app.kubernetes.io/name: traefik
