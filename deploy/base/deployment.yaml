apiVersion: apps/v1
kind: Deployment
metadata:
  name: gitea-mcp
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: gitea-mcp
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gitea-mcp
    spec:
      serviceAccountName: gitea-mcp
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be named GITEA_MCP_*, like the settings
      terminationGracePeriodSeconds: 40 # the preStop sleep, the server's own 25 s, and 5 to spare
      imagePullSecrets:
        - name: gitea-mcp-registry # need not exist if the image is public
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: gitea-mcp
      containers:
        - name: gitea-mcp
          image: gitea-mcp
          envFrom:
            - configMapRef: {name: gitea-mcp}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          lifecycle:
            preStop:
              # SIGTERM comes only once traffic has moved away.
              sleep: {seconds: 10}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "2", memory: 1024Mi} # memory: at least 1.5 x GITEA_MCP_CACHE_MB + 100 MB
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: secrets, mountPath: /etc/gitea-mcp, readOnly: true} # a subPath would never be updated
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: gitea-mcp, defaultMode: 0440}
        - name: tmp
          emptyDir: {} # on disk, so that large fetches stay out of the memory limit
