version: 2
project_name: remit

before:
  hooks:
    - packaging/licences THIRD_PARTY_LICENSES

builds:
  - &build
    id: common
    targets: [linux_amd64, darwin_arm64, windows_amd64]
    main: ./cmd/remit
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X remit/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      # Signing comes first, so that whatever is made from the binary holds the signed one. GoReleaser's own notarize
      # would run only after the bundles are packed.
      post:
        - {cmd: 'packaging/sign "{{ .Path }}" {{ .Os }}', output: true}
        - cmd: packaging/bundle "{{ .Path }}" {{ .Os }} {{ .Arch }} {{ .Version }}
  - <<: *build
    id: other
    targets: [linux_arm64, darwin_amd64, windows_arm64]
    skip: '{{ isEnvSet "REMIT_COMMON_TARGETS" }}'

# Only the macOS bundle uses this. Each processor's part keeps the signature that it was given above.
universal_binaries:
  - id: universal
    ids: [common, other]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: packaging/bundle "{{ .Path }}" darwin universal {{ .Version }}

archives:
  - ids: [common, other]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [README.md, LICENSE, THIRD_PARTY_LICENSES, docs]

nfpms:
  - formats: [deb]
    description: Governed access to your folders for an AI assistant
    maintainer: The Remit authors
    license: MIT
    section: utils
    recommends: [git, tesseract-ocr, libheif-examples]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/remit/copyright}
      - {src: THIRD_PARTY_LICENSES, dst: /usr/share/doc/remit/THIRD_PARTY_LICENSES}

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

release:
  extra_files:
    - glob: dist/*.mcpb

snapshot:
  version_template: "{{ incpatch .Version }}-dev.g{{ .ShortCommit }}"
