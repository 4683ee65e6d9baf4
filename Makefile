IMAGE ?= localhost/gitea-mcp

.PHONY: build dist image smoke test lint demo bench docs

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

lint:
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...
	linter=$$(scripts/tool actionlint) && "$$linter" .gitea/workflows/*.yaml

# Not "go run", which reports Ctrl-C as a failure.
demo: build
	scripts/build bin/demo ./demo
	@bin/demo bin/gitea-mcp

bench:
	go run ./bench

docs:
	go generate ./...
