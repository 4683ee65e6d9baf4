apiVersion: v1
kind: ServiceAccount
metadata:
  name: example-agent
---
apiVersion: batch/v1
kind: Job
metadata:
  name: example-agent
spec:
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels:
        gitea-mcp/client: "true" # lets it through the server's NetworkPolicy
    spec:
      serviceAccountName: example-agent
      automountServiceAccountToken: false
      restartPolicy: OnFailure # a policy takes a moment to learn of a new pod
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: curlimages/curl:8.11.1
          env:
            - {name: MCP_URL, value: "http://gitea-mcp.gitea-mcp/mcp"}
            - {name: MCP_TOKEN_FILE, value: /var/run/gitea-mcp/token} # it rotates: read it for each request
          command:
            - sh
            - -c
            - |
              curl --silent --show-error --fail-with-body "$MCP_URL" \
                --header "Authorization: Bearer $(cat "$MCP_TOKEN_FILE")" \
                --header 'Content-Type: application/json' \
                --header 'Accept: application/json, text/event-stream' \
                --data '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: gitea-mcp, mountPath: /var/run/gitea-mcp, readOnly: true}
      volumes:
        - name: gitea-mcp
          projected:
            sources:
              - serviceAccountToken: {audience: gitea-mcp, expirationSeconds: 600, path: token}
