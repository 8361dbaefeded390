// Each kind of expansion. A comment names the function and the register of each double write on its line.
.macro begin name
  .type \name, @function
\name:
.endm
.macro two a:req, b=r1
  { \a = #1; \b = #2 }
.endm
.macro outer first rest:vararg
  two \rest
.endm
.macro pick which, register
  .ifc \which,skip
    .exitm
  .endif
  .ifb \register
    two r7 r7
  .else
    two \register, \register
  .endif
.endm
.macro down n
  .if \n > 0
    down (\n - 1)
  .else
    two r8 r8
  .endif
.endm
.macro define name
  .macro \name
    two r9 r9
  .endm
.endm
.macro run statement
.Lrun\@: \statement
.endm
.macro numbered n
  { r\n\()0 = #1; r10 = #2 }
.endm

begin f
  two r0
  two r1                      // f r1
  two b=r2, a=r2              // f r2
again:
  outer x r3, r3              // f r3
  pick skip r4
  pick keep r4                // f r4
  pick keep                   // f r7
  down 1 + 2                  // f r8
.pushsection .rodata
table: .word 1
.popsection
  define made
  made                        // f r9
  run "{ r5 = #1; r5 = #2 }"  // f r5
  numbered 2
  numbered 1                  // f r10
.size f, .-f
plain:
.irp r, r0 r1, r2
  { \r = #1; r2 = #2 }        // plain r2
.endr
.irpc n, 345
  { r\n = #1; r4 = #2 }       // plain r4
.endr
g:
.type g, @function
.set i, 0
.rept 3
  .if i == 2
    two r6 r6                 // g r6
  .endif
  .set i, i+1
.endr
inner:
  {                           // g r11
  .rept 2
    r11 = #1
  .endr
  }
.purgem two
.macro two a b
.endm
  two r0 r0
.end
  { r0 = #1; r0 = #2 }
