# The programs that szspec builds by default. docs/reference/szspec.md describes the format.
version: 1
programs:
  - name: bzip2
    debian: {source: bzip2}
    sources:
      - drivers/bzip2.c
      - ${PACKAGE}/blocksort.c
      - ${PACKAGE}/huffman.c
      - ${PACKAGE}/crctable.c
      - ${PACKAGE}/randtable.c
      - ${PACKAGE}/compress.c
      - ${PACKAGE}/decompress.c
      - ${PACKAGE}/bzlib.c
    headers: ${PACKAGE}
    cflags: -w
    expected: expected/bzip2.txt

  - name: lua
    debian: {source: lua5.4}
    sources: ${PACKAGE}/src/*.c
    omit: luac.c
    headers: drivers/stubs
    cflags: -w -DLUA_USE_POSIX '-Dluai_makeseed(L)=0' '-Dl_randomizePivot()=0'
    data: drivers/work.lua
    args: work.lua
    expected: expected/lua.txt

  - name: duktape
    debian: {binary: duktape-dev}
    sources:
      - drivers/duktape.c
      - ${PACKAGE}/usr/share/duktape/duktape.c
    headers: ${PACKAGE}/usr/share/duktape
    cflags: -w
    expected: expected/duktape.txt

  - name: glpk
    debian: {source: glpk}
    sources:
      - drivers/glpk.c
      - ${PACKAGE}/src/*/*.c
    omit: main.c
    headers:
      - drivers/stubs
      - ${PACKAGE}/src
      - ${PACKAGE}/src/*
    cflags: -w
    expected: expected/glpk.txt

  - name: sqlite
    debian:
      source: sqlite3
      prepare: ./configure --disable-tcl && make sqlite3.c # needs tclsh
    sources:
      - drivers/sqlite.c
      - ${PACKAGE}/sqlite3.c
    headers: ${PACKAGE}
    cflags: -w -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_TEMP_STORE=3
    expected: expected/sqlite.txt

  - name: zstd
    debian: {source: libzstd}
    sources:
      - drivers/zstd.c
      - ${PACKAGE}/lib/common/*.c
      - ${PACKAGE}/lib/compress/*.c
      - ${PACKAGE}/lib/decompress/*.c
    headers: ${PACKAGE}/lib
    cflags: -w -DZSTD_DISABLE_ASM -DDYNAMIC_BMI2=0 -DZSTD_TRACE=0
    expected: expected/zstd.txt

  - name: chess
    debian: {source: gnuchess}
    sources:
      - drivers/chess.cpp
      - ${PACKAGE}/src/engine/*.cpp
    omit: [main.cpp, protocol.cpp]
    headers: drivers/stubs
    # With -I, the engine's headers would hide the system's of the same names.
    cflags: -w -iquote ${PACKAGE}/src/engine -iquote ${PACKAGE}/src
    expected: expected/chess.txt

  - name: json
    debian: {binary: nlohmann-json3-dev}
    sources: drivers/json.cpp
    headers: ${PACKAGE}/usr/include
    cflags: -w -std=c++17 -DNDEBUG
    expected: expected/json.txt

  - name: eigen
    debian: {binary: libeigen3-dev}
    sources: drivers/eigen.cpp
    headers: ${PACKAGE}/usr/include/eigen3
    cflags: -w -std=c++17 -DNDEBUG -DEIGEN_NO_CPUID
    expected: expected/eigen.txt
