IMAGE ?= localhost/gitea-mcp

.PHONY: build dist image smoke test forgejo-check lint demo bench docs

build:
	scripts/build bin/gitea-mcp

dist:
	scripts/dist dist $(PLATFORMS)

image:
	scripts/image "$(IMAGE):$$(scripts/version)"

smoke: image
	scripts/smoke "$(IMAGE):$$(scripts/version)"

# Many tests spend their time waiting for the forge, so more run at once than there are cores.
test:
	go test -race -parallel 6 -timeout 20m ./...

# FORGEJO_SPEC names a copy of a Forgejo's /swagger.v1.json. See docs/forgejo.md.
forgejo-check:
	FORGEJO_SPEC="$(abspath $(FORGEJO_SPEC))" go test -tags forgejo -count 1 -timeout 5m -v -run ^TestForgejo ./internal/tools

lint:
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...
	go vet -tags forgejo ./internal/tools
	linter=$$(scripts/tool actionlint) && "$$linter" .gitea/workflows/*.yaml

# Not "go run", which reports Ctrl-C as a failure.
demo: build
	scripts/build bin/demo ./demo
	@bin/demo bin/gitea-mcp

bench:
	go run ./bench

docs:
	go generate ./...
