target triple = "x86_64-pc-linux-gnu"
@datum = internal global i32 1
define ptr @address() { ret ptr @datum }
