# For BenchmarkWholeCompile, which only compiles it.
version: 1
programs:
  - name: re2
    debian: {source: re2}
    sources: ['${PACKAGE}/re2/*.cc', '${PACKAGE}/util/rune.cc', '${PACKAGE}/util/strutil.cc']
    headers: ['${PACKAGE}']
