# More programs for BenchmarkWholeCompile, of other kinds than the nine. Each runs for a fraction of a second.
version: 1
programs:
  - name: mawk
    debian: {source: mawk, prepare: ./configure && make scancode.c}
    sources: ${PACKAGE}/*.c
    omit: [fpe_check.c, makescan.c, regexp_system.c, trace.c,
           rexp.c, rexp0.c, rexp1.c, rexp2.c, rexp3.c, rexp4.c, rexpdb.c]
    headers: ${PACKAGE}
    cflags: -w -DHAVE_CONFIG_H -D_DEFAULT_SOURCE
    ldflags: -lm
    data: words.awk
    args: -f words.awk

  - name: libyaml
    debian: {source: libyaml}
    sources:
      - yaml.c
      - ${PACKAGE}/src/*.c
    headers:
      - ../../drivers
      - ${PACKAGE}/include
    cflags: -w -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5 '-DYAML_VERSION_STRING=""'

  - name: lz4
    debian: {source: lz4}
    sources:
      - lz4.c
      - ${PACKAGE}/lib/lz4.c
      - ${PACKAGE}/lib/lz4hc.c
    headers:
      - ../../drivers
      - ${PACKAGE}/lib

  - name: stb
    debian: {source: libstb}
    sources: images.c
    headers:
      - ../../drivers
      - ${PACKAGE}
    cflags: -w
    ldflags: -lm

  - name: tomcrypt
    debian: {source: libtomcrypt}
    sources:
      - ciphers.c
      - ${PACKAGE}/src/ciphers/aes/aes.c
      - ${PACKAGE}/src/hashes/blake2b.c
      - ${PACKAGE}/src/hashes/sha3*.c
      - ${PACKAGE}/src/hashes/sha2/sha256.c
      - ${PACKAGE}/src/hashes/sha2/sha512.c
      - ${PACKAGE}/src/mac/poly1305/poly1305.c
      - ${PACKAGE}/src/stream/chacha/chacha_[cs]*.c
      - ${PACKAGE}/src/stream/chacha/chacha_ivctr32.c
      - ${PACKAGE}/src/misc/zeromem.c
      - ${PACKAGE}/src/misc/crypt/crypt_argchk.c
    headers:
      - ../../drivers
      - ${PACKAGE}/src/headers
    cflags: -w -DLTC_SOURCE -DLTC_NO_TEST

  - name: tommath
    debian: {source: libtommath}
    sources:
      - bignums.c
      - ${PACKAGE}/pre_gen/mpi.c
    headers:
      - ../../drivers
      - ${PACKAGE}
    cflags: -w
    # At -O0 it keeps dead calls of other systems' random numbers.
    ldflags: -static -Wl,--unresolved-symbols=ignore-all

  - name: kissfft
    debian: {source: kissfft}
    sources:
      - fft.c
      - ${PACKAGE}/kiss_fft.c
    headers:
      - ../../drivers
      - ${PACKAGE}
    ldflags: -lm

  - name: loops
    sources: loops.c
    headers: ../../drivers
    ldflags: -lm

  - name: pugixml
    debian: {source: pugixml}
    sources:
      - xml.cpp
      - ${PACKAGE}/src/pugixml.cpp
    headers:
      - ../../drivers
      - ${PACKAGE}/src
    cflags: -DNDEBUG

  - name: containers
    sources: containers.cpp
    headers: ../../drivers
    cflags: -std=c++17
