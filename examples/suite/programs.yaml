# A manifest of one's own: szspec -suite examples/suite/programs.yaml -run
version: 1
programs:
  - name: collatz
    sources: "*.c"
    # The link fails without these flags.
    ldflags: -Wl,--defsym=longest=longest_chain
    args: 300000
    expected: collatz.txt
