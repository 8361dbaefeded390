// -mv60. A comment names the rule that its packet breaks, and any register.
{ r0 = add(r1,r2); r1 = r0; memw(r3) = r0.new; p0 = cmp.eq(r0,#1) }
{ if (p0) jump a; jump b }
{ jump a; if (p0) jump b }                                     // branches
{ if (p0) jump b; callr r0 }                                   // branches
{ if (p0) jump a; if (p1) jump b; if (p2) jump c }             // branches
{ r0 = #1; call a }:endloop0                                   // loop-branch
{ dealloc_return }:endloop1                                    // loop-branch
{ p0 = cmp.eq(r0,r1); if (p0.new) r2 = #1 }
{ p1 = cmp.eq(r0,r1); if (p0.new) r2 = #1 }                    // new-predicate p0
{ p3 = sp1loop0(a,#2); if (p3.new) r2 = #1 }                   // new-predicate p3
{ p3:0 = r0; if (p1.new) r2 = #1 }                             // new-predicate p1
{ p0 = cmp.eq(r0,r1); p0 = cmp.gt(r2,r3) }
{ p3 = sp1loop0(a,#2); p3 = cmp.eq(r0,r1) }                    // late-predicate p3
{ memw(r0) = r1.new }                                          // new-value r1
{ r1:0 = combine(r2,r3); memw(r4) = r1.new }                   // new-value r1
{ r1 = memw(r2++#4); memw(r4) = r2.new }                       // new-value r2
{ r1 = sfadd(r2,r3); memw(r4) = r1.new }
{ r1 = #1; if (cmp.gt(r1.new,#-1)) jump:t a }
{ r1 = sfadd(r2,r3); if (cmp.eq(r1.new,#0)) jump:t a }         // new-value r1
{ if (p0) r1 = #1; if (cmp.eq(r1.new,#0)) jump:t a }           // new-value r1
{ if (p0) r1 = #1; memw(r4) = r1.new }                         // new-value r1
{ if (p0) r1 = #1; if (p1) memw(r4) = r1.new }                 // new-value r1
{ if (p0) r1 = #1; if (!p0) memw(r4) = r1.new }                // new-value r1
{ if (p0) r1 = #1; if (!p0) r1 = #2; if (!p0) memw(r4) = r1.new }
{ pc = r0 }                                                    // read-only pc
{ c9:8 = r1:0 }                                                // read-only pc
{ r0 = #1; r0 = #2 }                                           // double-write r0
{ r1:0 = #1; r1 = #2 }                                         // double-write r1
{ if (p0) r0 = #1; if (p0) r0 = #2 }                           // double-write r0
{ if (p0) r0 = #1; if (p1) r0 = #2 }
{ if (p0) r0 = #1; if (!p0) r0 = #2; if (p1) r0 = #3 }         // double-write r0
{ r0 = memw(r0++#4) }                                          // double-write r0
{ p3:0 = r0; p0 = cmp.eq(r0,r1) }                              // double-write p3:0
{ lc0 = r0 }:endloop1
{ lc0 = r0 }:endloop0                                          // loop-register lc0
{ usr = r0; r1 = add(r2,r3):sat }                              // overflow usr
{ r0 = add(r2,r3):sat; r1 = add(r2,r3):sat }
{ v0.cur = vmem(r0+#0); v3:2.w = vadd(v1:0.w,v5:4.w) }
{ v0.cur = vmem(r0+#0) }                                       // unused-load v0
{ v0.tmp = vmem(r0+#0) }                                       // unused-load v0
{ v0.tmp = vmem(r0+#0); vhist }
{ v0.tmp = vmem(r0+#0); v0.w += vmpyi(v1.w,r1.b) }             // tmp-accumulator v0
{ barrier; r0 = memw(r1) }                                     // solo
{ trap0(#1); nop }                                             // solo
{ r0 = mpyi(r1,r2); r3 = mpyi(r1,r2); r4 = mpyi(r1,r2) }       // slots
{ r8 = memw(r9); r10 = memw(r9); r11 = memw(r9) }              // slots
{ v1:0.h = vmpy(v2.b,v3.b); v4.h = vmpyi(v2.h,v3.h) }          // units
{ r8 = ##1; r9 = ##2; r10 = #3 }                               // size
{ r8 = #100000; r9 = #symbol; r10 = #3 }                       // size
{ r8 = ##1; r0 = #2; r1 = #3; r9 = #4 }
{ r8 = #1; r0 = #2; r1 = #3; r9 = #4; r10 = #5 }               // slots
{ p0 = cmp.eq(r0,#1); if (p0.new) jump:t a; r8 = #1; r9 = #2; r10 = #3 }
{ p2 = cmp.eq(r0,#1); if (p2.new) jump:t a; r8 = #1; r9 = #2; r10 = #3 } // size
{ r0 = asl(r1,#32) }                                           // operand
{ r1:0 = vsplatb(r0) }                                         // version
{ r0 = utimerlo }                                              // version utimerlo
{ r0 = memw(r1); memw(r2) = r3 }:mem_noshuf                    // version
{ nop }:endloop2                                               // suffix
