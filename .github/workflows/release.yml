name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the release
      id-token: write # OIDC, for the provenance
      attestations: write
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, cache: false}
      - run: npm install --global --ignore-scripts @anthropic-ai/mcpb@2.1.2
      - uses: goreleaser/goreleaser-action@v6
        with: {version: v2.11.2, args: release --clean}
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/attest-build-provenance@v3
        with: {subject-checksums: dist/checksums.txt}
      - run: |
          packaging/registry-entry "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" > dist/server.json
          gh release upload "$GITHUB_REF_NAME" dist/server.json
        env:
          GH_TOKEN: ${{ github.token }}

  # The registry's publisher runs where it cannot change the release.
  registry:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern server.json
          gh release download v1.8.7 --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz --output - | tar xz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
        env:
          GH_TOKEN: ${{ github.token }}
