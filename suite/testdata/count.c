// A plugin for qemu 7 that counts the instructions which a program executes, and writes the number to the file that
// its argument output=PATH names. Debian has no package with qemu-plugin.h, so this declares what it needs of that.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t plugin_id;
struct block;

size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct block *));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *data);

const int qemu_plugin_version = 1;

// Threads would race for this, but the suite's programs have one.
static uint64_t count;

static void on_translation(plugin_id id, struct block *block) {
  enum { ADD = 0 };
  qemu_plugin_register_vcpu_tb_exec_inline(block, ADD, &count, qemu_plugin_tb_n_insns(block));
}

static void on_end(plugin_id id, void *file) {
  fprintf(file, "%llu", (unsigned long long)count);
  fclose(file);
}

int qemu_plugin_install(plugin_id id, const void *information, int argc, char **argv) {
  FILE *file = argc == 1 ? fopen(strchr(argv[0], '=') + 1, "w") : NULL;
  if (!file) return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_atexit_cb(id, on_end, file);
  return 0;
}
