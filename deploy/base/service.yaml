apiVersion: v1
kind: Service
metadata:
  name: gitea-mcp
spec:
  selector:
    app.kubernetes.io/name: gitea-mcp
  ports:
    - {name: http, port: 80, targetPort: http}
