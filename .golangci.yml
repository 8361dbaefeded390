version: "2"

# docs/internals/style.md gives the reasons. scripts/stylecheck has the rules that no linter here knows.
linters:
  default: standard
  enable:
    - errorlint
    - funlen
    - lll
    - nilerr
    - nolintlint
    - revive
    - unconvert
  disable:
    - govet # scripts/lint runs go vet itself
  settings:
    funlen:
      lines: -1
      statements: 70
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: file-length-limit
          arguments: [{max: 500}]
        - name: import-shadowing
        - name: package-comments
  exclusions:
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags:
    - bazel
