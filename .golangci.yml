version: "2"

# docs/internals/style.md gives the reasons. scripts/stylecheck has the rules that no linter here knows.
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - lll
    - nilerr
    - nolintlint
    - revive
    - unconvert
  disable:
    - govet # scripts/lint runs go vet itself
  settings:
    depguard: # the layers of docs/internals/README.md, lowest first
      rules:
        support:
          files: ["**/internal/support/**"]
          allow: [$gostd, github.com, pgregory.net, example.com/sz/internal/support]
        hybrid:
          files: ["**/internal/hybrid/**"]
          deny: [&program {pkg: example.com/sz/internal/program}, &build {pkg: example.com/sz/internal/build},
            &search {pkg: example.com/sz/internal/search}, &bazel {pkg: example.com/sz/internal/bazel},
            &bench {pkg: example.com/sz/internal/bench}, &cli {pkg: example.com/sz/internal/cli}]
        program:
          files: ["**/internal/program/**"]
          deny: [*build, *search, *bazel, *bench, *cli]
        build:
          files: ["**/internal/build/**"]
          deny: [*search, *bazel, *bench, *cli]
        drivers:
          files: ["**/internal/search/**", "**/internal/bazel/**", "**/internal/bench/**"]
          deny: [*cli]
        translator:
          files: ["**/translator/**", "!$test"]
          deny: [{pkg: example.com/sz/internal/hybrid}, *program, *build, *search, *bazel, *bench, *cli]
        jit: # a side's flags are szc's
          list-mode: lax
          files: ["**/jit/**", "!$test"]
          allow: [example.com/sz/internal/cli/szflags]
          deny: [{pkg: example.com/sz/internal/hybrid}, *program, *build, *search, *bazel, *bench, *cli]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(log\.(Print|Fatal|Panic|Set).*|fmt\.Print.*)$
          msg: send an event of package progress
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
    rules:
      - linters: [forbidigo]
        path: ^(cmd|examples|proof|scripts|compat|internal/cli|internal/testutil/jitapp|translator/internal/x86/isa)/|_test\.go$

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags:
    - bazel
