version: 1
programs:
  - name: copy
    sources: ['src/*.c']
    omit: broken.c
    headers: include
    cflags: -DWORD='"${GREETING}"'
    target-cflags: {x8664: -DBITS=64, x8632: -DBITS=32, aarch64: -DBITS=64}
    ldflags: -Wl,--defsym=linked=defined
    data: data/*
    args: file.txt
    stdin: input.txt
    expected: expected.txt
  - name: tested
    sources: ${HERE}/seven.c
    test: '{}; test $? = 7 && test -f "${HERE}"/seven.c'

  # These are only listed, since building them needs apt.
  - name: from-source
    debian: {source: bzip2, prepare: 'true'}
    sources: ${PACKAGE}/*.c
  - name: from-binary
    debian: {binary: duktape-dev}
    sources: ${PACKAGE}/usr/share/duktape/duktape.c
