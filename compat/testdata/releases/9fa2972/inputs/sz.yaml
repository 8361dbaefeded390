version: 1
inputs: [main.c, lib.c]
good: llc -O0
bad: plugin:faulty -in twice llc-19 -O2
target: x8664
runner: env
cflags: -DUNUSED=1 -fno-inline
ldflags: -lm
split: functions
fill-skipped: true
llvm: 19
szplugin: szplugin
plugin-timeout: 90
cache: cache
include: [main, 'tw.*|next']
exclude: next
# These exclude others above, or each other.
link:
compdb: ''
good-objects: ''
bad-objects: ''
main: ''
bazel: ''
bazel-command: bazel
args: ''
szbuild:
  output: from-file
  list: false
  exclude: [twice]
  include-data: []
szbisect:
  test: '{} | grep -x 42'
  stdin: main.c
  install: installed
  timeout: 2m
  all: true
  flaky: false
  jobs: 1
  explain: false
  out: search
  json: culprits.json
szspec:
  suite: programs.yaml
  programs: [answer]
  bad: sz -Om1
  peer: [llc -O1]
  run: true
  repeat: 2
  figures: false
  scaling: false
  json: speeds.json
  chart: ratios.svg
  out: kept
  store: store
  modules: ''
  check: ''
