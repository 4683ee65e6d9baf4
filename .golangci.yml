version: "2"

run:
  allow-serial-runners: true
  build-tags: [forgejo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - revive
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports run one way: server, tools, toolkit, then gate and change,
    # snapshot, forge, policy. Each rule lists what its packages may take from
    # this module; other modules are not restricted.
    depguard:
      rules:
        chassis:
          list-mode: lax
          files: ["**/chassis/**"]
          allow: [gitea-mcp/chassis]
          deny: &ours
            - pkg: gitea-mcp/
              desc: imports point one way, see .golangci.yml
        leaves:
          list-mode: lax
          files: ["**/internal/policy/**", "**/internal/parallel/**", "**/internal/wait/**", "**/internal/excerpt/**", "**/internal/grep/**", "!$test"]
          deny: *ours
        forge:
          list-mode: lax
          files: ["**/internal/forge/**", "!$test"]
          allow: [gitea-mcp/internal/wait, gitea-mcp/internal/policy, gitea-mcp/internal/parallel]
          deny: *ours
        snapshot:
          list-mode: lax
          files: ["**/internal/snapshot/**", "!$test"]
          allow: [gitea-mcp/internal/forge, gitea-mcp/internal/grep, gitea-mcp/internal/policy, gitea-mcp/internal/parallel]
          deny: *ours
        gate-and-change:
          list-mode: lax
          files: ["**/internal/gate/**", "**/internal/change/**", "!$test"]
          allow: [gitea-mcp/internal/change, gitea-mcp/internal/wait, gitea-mcp/internal/snapshot, gitea-mcp/internal/forge, gitea-mcp/internal/policy, gitea-mcp/internal/parallel]
          deny: *ours
        signin:
          list-mode: lax
          files: ["**/internal/signin/**", "!$test"]
          allow: [gitea-mcp/internal/forge]
          deny: *ours
        toolkit:
          list-mode: lax
          files: ["**/internal/toolkit/**", "!$test"]
          allow:
            - gitea-mcp/internal/gate
            - gitea-mcp/internal/change
            - gitea-mcp/internal/snapshot
            - gitea-mcp/internal/forge
            - gitea-mcp/internal/policy
            - gitea-mcp/internal/parallel
          deny: *ours
        tools:
          list-mode: lax
          files: ["**/internal/tools/**", "!$test"]
          allow:
            - gitea-mcp/internal/tools
            - gitea-mcp/internal/toolkit
            - gitea-mcp/internal/excerpt
            - gitea-mcp/internal/grep
            - gitea-mcp/internal/wait
            - gitea-mcp/internal/gate
            - gitea-mcp/internal/change
            - gitea-mcp/internal/snapshot
            - gitea-mcp/internal/forge
            - gitea-mcp/internal/policy
            - gitea-mcp/internal/parallel
          deny: *ours
        product:
          list-mode: lax
          files: ["**/cmd/**", "**/internal/**", "!**/internal/kubetest/**", "!**/internal/tour/**", "!$test"]
          deny:
            - pkg: gitea-mcp/internal/forgetest
              desc: it is for tests, the benchmark and the demo
            - pkg: gitea-mcp/internal/tour
              desc: it is for tests and the benchmark
            - pkg: gitea-mcp/internal/kubetest
              desc: it is for tests
