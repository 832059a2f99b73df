name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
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
      - name: Install the programs that sign
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --yes osslsigncode
          go install github.com/anchore/quill/cmd/quill@v0.7.1
      - uses: goreleaser/goreleaser-action@v6
        with: {version: v2.11.2, args: release --clean --timeout 75m}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # A system whose secrets are not set is released unsigned. packaging/sign says what each one holds.
          WINDOWS_SIGN_P12: ${{ secrets.WINDOWS_SIGN_P12 }}
          WINDOWS_SIGN_PASSWORD: ${{ secrets.WINDOWS_SIGN_PASSWORD }}
          MACOS_SIGN_P12: ${{ secrets.MACOS_SIGN_P12 }}
          MACOS_SIGN_PASSWORD: ${{ secrets.MACOS_SIGN_PASSWORD }}
          MACOS_NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          MACOS_NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          MACOS_NOTARY_ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}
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
    timeout-minutes: 10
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
