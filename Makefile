VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: build test lint demo bench docs

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/gitea-mcp ./cmd/gitea-mcp

test:
	go test -race ./...

lint:
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...

demo: build
	@go run ./demo bin/gitea-mcp

bench:
	go run ./bench

docs:
	go generate ./...
