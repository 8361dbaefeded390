version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - nilerr
    - nolintlint
    - unconvert
  disable:
    - govet # scripts/lint runs go vet itself
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags:
    - bazel
