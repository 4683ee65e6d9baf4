apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: gitea-mcp
  annotations:
    # A call may wait 600 s and work before and after; the server gives it 15 minutes.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "900"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-body-size: 16m
    # Progress must reach the client as it is written.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [mcp.example.com]
      secretName: gitea-mcp-tls
  rules:
    - host: mcp.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: gitea-mcp
                port: {name: http}
