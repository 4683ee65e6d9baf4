VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GO_BUILD = CGO_ENABLED=0 go build -trimpath

.PHONY: build test lint demo bench docs

build:
	$(GO_BUILD) -ldflags '-s -w -X main.version=$(VERSION)' -o bin/gitea-mcp ./cmd/gitea-mcp

# Many tests spend their time waiting for the forge, so more run at once than there are cores.
test:
	go test -race -parallel 6 -timeout 20m ./...

lint:
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...

# Not "go run", which reports Ctrl-C as a failure.
demo: build
	$(GO_BUILD) -o bin/demo ./demo
	@bin/demo bin/gitea-mcp

bench:
	go run ./bench

docs:
	go generate ./...
