# Hand-vectorised code, for BenchmarkKernels. All but blake3-sse41 need a processor with AVX2.
version: 1
programs:
  - name: blake3
    debian: &blake3 {binary: librust-blake3-dev}
    sources: &blake3-sources
      - blake3.c
      - ${PACKAGE}/usr/share/cargo/registry/*/c/blake3*.c
    omit: [blake3_avx512.c, blake3_neon.c]
    headers: &blake3-headers
      - ../../drivers
      - ${PACKAGE}/usr/share/cargo/registry/*/c
    cflags: -w -mavx2 -DBLAKE3_NO_AVX512

  - name: blake3-sse41
    debian: *blake3
    sources: *blake3-sources
    omit: [blake3_avx512.c, blake3_neon.c, blake3_avx2.c]
    headers: *blake3-headers
    cflags: -w -msse4.1 -DBLAKE3_NO_AVX512 -DBLAKE3_NO_AVX2

  - name: xxhash
    debian: {source: xxhash}
    sources:
      - xxhash.c
      - ${PACKAGE}/xxhash.c
    headers:
      - ../../drivers
      - ${PACKAGE}
    cflags: -w -mavx2

  # Debian has zlib-ng only as a part of this package.
  - name: zlib-ng
    debian:
      source: node-yarnpkg/trixie
      prepare: cd zlib-ng && cp zlib-ng.h.in zlib-ng.h && cp zconf-ng.h.in zconf-ng.h &&
        cp zlib_name_mangling.h.empty zlib_name_mangling-ng.h
    sources:
      - zlib-ng.c
      - ${PACKAGE}/zlib-ng/*.c
      - ${PACKAGE}/zlib-ng/arch/generic/*.c
      - ${PACKAGE}/zlib-ng/arch/x86/*.c
    omit: [gzlib.c, gzwrite.c]
    headers:
      - ../../drivers
      - ${PACKAGE}/zlib-ng
    cflags: >-
      -w -march=haswell -DX86_FEATURES -DX86_SSE2 -DX86_SSSE3 -DX86_SSE42 -DX86_AVX2 -DX86_PCLMULQDQ_CRC
      -DHAVE_BUILTIN_CTZ -DHAVE_BUILTIN_CTZLL -DHAVE_ATTRIBUTE_ALIGNED -DHAVE_VISIBILITY_HIDDEN

  - name: libdeflate
    debian: {source: libdeflate}
    sources:
      - libdeflate.c
      - ${PACKAGE}/lib/*.c
      - ${PACKAGE}/lib/x86/*.c
    headers:
      - ../../drivers
      - ${PACKAGE}
    cflags: -w -march=haswell

  - name: simdjson
    debian: {source: simdjson}
    sources:
      - simdjson.cpp
      - ${PACKAGE}/singleheader/simdjson.cpp
    headers:
      - ../../drivers
      - ${PACKAGE}/singleheader
    cflags: -w -std=c++17 -DNDEBUG -DSIMDJSON_IMPLEMENTATION_ICELAKE=0
