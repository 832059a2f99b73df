version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - forcetypeassert
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, crypto/rand.Read]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: '\.Insert(Approval|Grant|Passkey|Token)$'
          msg: only package approve records an approval, a grant, a passkey or a token
        - pattern: '\.InsertRoutine$'
          msg: only the engine lets a routine stand, once its plan has been approved and applied
        - pattern: '\.InsertTicket$'
          msg: only package web makes a link
        - pattern: '^store\.Open(Shared)?$'
          msg: only package home opens the store
        - pattern: '^engine\.Target\.(Do|Cleanup)$'
          msg: only the engine changes a workspace
        - pattern: '^workspace\.Workspace\.(Backend|Ungoverned)$'
          msg: only a target goes past a workspace's rules
        - pattern: '^workspace\.Workspace\.HostPath$'
          msg: only packages git and task start programs
        - pattern: '^(fmt\.Print.*|os\.Stdout)$'
          msg: standard output may be the MCP connection
    # Imports point down the list in docs/architecture.md. Each folder names those of
    # Remit's that it may use. A name ending in $ is one package, without those beneath it.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: golang.org/x/oauth2/google, desc: it can probe the cloud metadata address}
            - {pkg: cloud.google.com/go/compute/metadata, desc: it probes the cloud metadata address}
        sql:
          files: ["!**/internal/store/**", "!**/internal/document/table/query/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: "all SQL is in package store, but for queries on a table in memory"}
        authority:
          files: ["!**/internal/cli/**", "!**/internal/web/**", "!$test"]
          deny:
            - {pkg: remit/internal/approve, desc: only the person's side can approve}
            - {pkg: remit/internal/web, desc: only the person's side can approve}
            - {pkg: remit/internal/settings, desc: only the person's side can change or trust the configuration}
        # The packages beneath the person's side read, convert or word things. They decide nothing.
        beneath:
          files: ["**/internal/cli/*/*.go", "**/internal/web/*/*.go", "!$test"]
          deny:
            - {pkg: remit/internal/approve, desc: only packages cli and web themselves can approve}
            - {pkg: remit/internal/web$, desc: "imports point down"}
        web:
          files:
            - "**/internal/web/**"
            - "!$test"
          list-mode: lax
          deny:
            - {pkg: remit/internal/cli, desc: "imports point down"}
            - {pkg: remit/internal/server, desc: "imports point down"}
            - {pkg: remit/internal/tools, desc: "the page is no tool"}
        # What the commands and the page share.
        shared:
          files:
            - "**/internal/doctor/**"
            - "**/internal/trash/**"
            - "**/internal/client/**"
            - "!$test"
          list-mode: lax
          deny:
            - {pkg: remit/internal/cli$, desc: "imports point down"}
            - {pkg: remit/internal/cli/, desc: "imports point down"}
            - {pkg: remit/internal/server, desc: "imports point down"}
        app:
          files:
            - "**/internal/app/**"
            - "**/internal/settings/**"
            - "!$test"
          list-mode: lax
          deny:
            - {pkg: remit/internal/cli, desc: "imports point down"}
            - {pkg: remit/internal/server, desc: "imports point down"}
        server:
          files:
            - "**/internal/server/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/audit
            - remit/internal/engine
            - remit/internal/fault
            - remit/internal/google$
            - remit/internal/home
            - remit/internal/identity$
            - remit/internal/policy
            - remit/internal/store
            - remit/internal/tools
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        tools:
          files:
            - "**/internal/tools/**"
            - "!$test"
          list-mode: lax
          deny:
            - {pkg: os, desc: "a handler has workspaces, not host paths"}
            - {pkg: remit/internal/target/files/local, desc: "a handler has workspaces, not backends"}
            - {pkg: remit/internal/google/auth, desc: "a handler has only governed ways to Google"}
            - {pkg: remit/internal/google/connect, desc: "a handler has only governed ways to Google"}
            - {pkg: remit/internal/google/hosted, desc: "a handler has only governed ways to Google"}
            - {pkg: remit/internal/google/rest, desc: "a handler has only governed ways to Google"}
            - {pkg: remit/internal/app, desc: "imports point down"}
            - {pkg: remit/internal/cli, desc: "imports point down"}
            - {pkg: remit/internal/home, desc: "imports point down"}
            - {pkg: remit/internal/server, desc: "imports point down"}
        features:
          files:
            - "**/internal/feature/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/audit
            - remit/internal/document
            - remit/internal/durable
            - remit/internal/engine
            - remit/internal/fault
            - remit/internal/hostpath
            - remit/internal/feature
            - remit/internal/plan
            - remit/internal/policy
            - remit/internal/read
            - remit/internal/store$
            - remit/internal/target/files$
            - remit/internal/text
            - remit/internal/tree
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        reading:
          files:
            - "**/internal/read/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/document
            - remit/internal/fault
            - remit/internal/hostpath
            - remit/internal/read
            - remit/internal/store/wordindex
            - remit/internal/text
            - remit/internal/tree
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        home:
          files:
            - "**/internal/home/**"
            - "**/internal/approve/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/audit
            - remit/internal/engine
            - remit/internal/fault
            - remit/internal/home
            - remit/internal/passkey
            - remit/internal/policy
            - remit/internal/store
            - remit/internal/text$
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        targets:
          files:
            - "**/internal/target/**"
            - "!**/internal/target/targettest/**"
            - "!**/internal/target/files/local/localtest/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/document$
            - remit/internal/document/extract
            - remit/internal/document/taken
            - remit/internal/durable
            - remit/internal/engine
            - remit/internal/fault
            - remit/internal/hostpath
            - remit/internal/google$
            - remit/internal/google/discovery
            - remit/internal/google/grid
            - remit/internal/plan
            - remit/internal/policy
            - remit/internal/store$
            - remit/internal/store/blob
            - remit/internal/store/secret
            - remit/internal/target/files$
            - remit/internal/target/mail/imapconn
            - remit/internal/text
            - remit/internal/tree
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        remote:
          files:
            - "**/internal/target/files/*.go"
            - "**/internal/target/files/drive/**"
            - "**/internal/target/sheets/**"
            - "!$test"
          list-mode: lax
          deny:
            - {pkg: os, desc: "only the local backend touches this machine's disks"}
        # The engine names no kind of workspace.
        engine:
          files:
            - "**/internal/engine/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/audit
            - remit/internal/fault
            - remit/internal/passkey
            - remit/internal/plan
            - remit/internal/policy
            - remit/internal/store$
            - remit/internal/store/blob
            - remit/internal/text
            - remit/internal/workspace
          deny:
            - {pkg: remit/, desc: imports point down}
        workspace:
          files:
            - "**/internal/workspace/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/fault
            - remit/internal/hostpath
            - remit/internal/policy
            - remit/internal/store/blob
            - remit/internal/text
            - remit/internal/tree
          deny:
            - {pkg: remit/, desc: imports point down}
        google:
          files:
            - "**/internal/google/**"
            - "!**/internal/google/emulator/**"
            - "!**/internal/google/googletest/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/durable
            - remit/internal/fault
            - remit/internal/google
            - remit/internal/policy
            - remit/internal/store/secret
            - remit/internal/text
          deny:
            - {pkg: remit/, desc: imports point down}
        # The emulator shares no code with the clients that it checks.
        emulator:
          files:
            - "**/internal/google/emulator/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/google/discovery
          deny:
            - {pkg: remit/, desc: imports point down}
        extract:
          files:
            - "**/internal/document/extract/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/concurrent
            - remit/internal/document
            - remit/internal/fault
            - remit/internal/policy
            - remit/internal/text
            - remit/internal/tree
          deny:
            - {pkg: remit/, desc: imports point down}
        parsers:
          files:
            - "**/internal/document/**"
            - "!**/internal/document/extract/**"
            - "!**/internal/document/table/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/document
            - remit/internal/fault
          deny:
            - {pkg: remit/, desc: imports point down}
        # A table is masked as it is read, since SQL could take a key apart before its result was masked.
        tables:
          files:
            - "**/internal/document/table/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/document
            - remit/internal/fault
            - remit/internal/text$
          deny:
            - {pkg: remit/, desc: imports point down}
        identity:
          files:
            - "**/internal/identity/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/fault
            - remit/internal/policy
          deny:
            - {pkg: remit/, desc: imports point down}
        records:
          files:
            - "**/internal/audit/**"
            - "**/internal/passkey/**"
            - "**/internal/policy/**"
            - "**/internal/store/**"
            - "!$test"
          list-mode: lax
          allow:
            - remit/internal/durable
            - remit/internal/fault
            - remit/internal/store
            - remit/internal/text/glob
            - remit/internal/tree/volume
          deny:
            - {pkg: remit/, desc: imports point down}
        pure:
          files:
            - "**/internal/plan/**"
            - "**/internal/tree/**"
            - "**/internal/text/**"
            - "**/internal/fault/**"
            - "**/internal/concurrent/**"
            - "**/internal/google/grid/**"
            - "**/internal/read/match/**"
            - "**/internal/tools/schema/**"
            - "!$test"
          list-mode: lax
          allow:
            - net/url
            - remit/internal/concurrent
            - remit/internal/fault
            - remit/internal/text
            - remit/internal/tree
          deny:
            - {pkg: remit/, desc: imports point down}
            - {pkg: os, desc: "these packages do no I/O of their own"}
            - {pkg: net, desc: "these packages do no I/O of their own"}
  exclusions:
    rules:
      - {path: ^internal/approve/, linters: [forbidigo], text: Insert(Approval|Grant|Passkey|Token)}
      - {path: ^internal/web/, linters: [forbidigo], text: InsertTicket}
      - {path: _test\.go$, linters: [forbidigo], text: InsertGrant}
      - {path: ^internal/store/\w+_test\.go$, linters: [forbidigo], text: Insert}
      - {path: ^internal/home/|_test\.go$, linters: [forbidigo], text: only package home}
      - {path: ^internal/(engine|target/targettest|store/storetest)/, linters: [forbidigo], text: only the engine}
      - {path: ^internal/target/.*_test\.go$, linters: [forbidigo], text: only the engine changes}
      - {path: ^internal/target/|_test\.go$, linters: [forbidigo], text: only a target}
      - {path: ^internal/(read/git|feature/task)/, linters: [forbidigo], text: HostPath}
      - {path: ^cmd/, linters: [forbidigo], text: os.Stdout}
      - {path: ^bench/, linters: [forbidigo]}
      - {path: _test\.go$, linters: [forcetypeassert, containedctx]}
      # Closing what was only read cannot lose anything. Writers check theirs.
      - {linters: [errcheck], source: 'defer .*\.Close\('}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [remit]
