version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The import table of docs/architecture.md. In lax mode the longest matching prefix decides.
    depguard:
      rules:
        engine:
          list-mode: lax
          files: ["${base-path}/engine/**"]
          allow: [deephavengo/engine]
          deny:
            - { pkg: deephavengo, desc: engine/ imports no other folder }
            - { pkg: net, desc: engine/ has no network }
            - { pkg: google.golang.org/grpc, desc: engine/ has no network }
        udf:
          list-mode: lax
          files: ["${base-path}/udf/**"]
          allow: [deephavengo/engine, deephavengo/udf]
          deny: [{ pkg: deephavengo, desc: udf/ imports only engine/ }]
        connect:
          list-mode: lax
          files: ["${base-path}/connect/**"]
          allow: [deephavengo/engine, deephavengo/connect]
          deny: [{ pkg: deephavengo, desc: connect/ imports only engine/ }]
        queue:
          list-mode: lax
          files: ["${base-path}/queue/**"]
          allow: [deephavengo/engine, deephavengo/connect, deephavengo/queue]
          deny: [{ pkg: deephavengo, desc: queue/ imports only engine/ and connect/ }]
        server:
          list-mode: lax
          files: ["${base-path}/server/**"]
          allow: [deephavengo/engine, deephavengo/server]
          deny: [{ pkg: deephavengo, desc: server/ imports only engine/ }]
        routing:
          list-mode: lax
          files: ["${base-path}/routing/**"]
          allow: [deephavengo/engine, deephavengo/connect, deephavengo/server, deephavengo/routing]
          deny: [{ pkg: deephavengo, desc: "routing/ imports only engine/, connect/ and server/" }]
        cgo:
          list-mode: lax
          files: ["$all", "!${base-path}/bridge/**"]
          deny:
            - { pkg: runtime/cgo, desc: bridge/ holds the only cgo }
            - { pkg: github.com/apache/arrow-go/v18/arrow/cdata, desc: bridge/ holds the only cgo }
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    godox:
      keywords: [TODO, FIXME]
    gocritic:
      disabled-checks: [ifElseChain]
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: dot-imports
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    rules:
      - { path: _test\.go, linters: [unparam] }

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
