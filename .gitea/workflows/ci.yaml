# docs/install.md lists the variables and secrets, and what the runner needs.
name: ci

on:
  push:
    branches: ["**"]

# An older run must not roll out after a newer one.
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/debian chromium curl zip
      - run: make lint
      - run: go vet ./...
      - run: make test

  deliver:
    needs: check
    if: github.ref == 'refs/heads/main' && vars.IMAGE != ''
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      IMAGE: ${{ vars.IMAGE }}
      VERSION: ${{ github.sha }}
      STORAGE_DRIVER: vfs
      BUILDAH_ISOLATION: chroot
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: scripts/debian buildah curl
      - name: Build the image and smoke-test it
        run: make smoke
      - name: Push the image
        run: scripts/publish "$IMAGE:$VERSION"
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
      - name: Commit the tag for Flux
        if: vars.INFRA_URL != ''
        run: scripts/promote "$VERSION"
        env:
          INFRA_URL: ${{ vars.INFRA_URL }}
          INFRA_FILE: ${{ vars.INFRA_FILE }}
          INFRA_BRANCH: ${{ vars.INFRA_BRANCH }}
          INFRA_IMAGE: ${{ vars.INFRA_IMAGE }}
          INFRA_TOKEN: ${{ secrets.INFRA_TOKEN }}
