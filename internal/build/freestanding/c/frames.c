/* Code of -Os calls these to save and restore its registers, which are in pairs just below the frame pointer. They
   may change no others. Each handles its highest pair, and runs on into the next. */

#define STEP(name, instruction) BEGIN(name) instruction "\n" END(name)
#define SAVE(high, low, offset, suffix) \
  STEP("__save_r16_through_r" #high, "memd(fp+#" #offset ") = r" #high ":" #low)
#define RESTORE(high, low, offset, suffix) \
  STEP("__restore_r16_through_r" #high "_and_deallocframe" suffix, "r" #high ":" #low " = memd(fp+#" #offset ")")
#define PAIRS(each, suffix) \
  each(27, 26, -48, suffix) each(25, 24, -40, suffix) each(23, 22, -32, suffix) \
  each(21, 20, -24, suffix) each(19, 18, -16, suffix) each(17, 16, -8, suffix)

__asm__(".text\n.p2align 2\n"
  PAIRS(SAVE, "") "jumpr lr\n"
  PAIRS(RESTORE, "") "dealloc_return\n"
  /* The jump reads lr before deallocframe loads the caller's. */
  PAIRS(RESTORE, "_before_tailcall") "{ deallocframe; jumpr lr }\n");
