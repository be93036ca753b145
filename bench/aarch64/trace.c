// A plugin for qemu-user that traces the code which a statically linked program makes at run time.
// The file `blocks` gets a line for each block, with its address and its bytes. The file `trace`
// gets a block's number, in 32 bits, each time it runs.
//
// Distributions ship no header for plugins, so the prototypes are our own.
#include <inttypes.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void Translated(uint64_t plugin, void *block);
typedef void Entered(unsigned processor, void *context);
typedef void Exited(uint64_t plugin, void *context);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, Translated *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, Entered *callback, int flags, void *context);
void qemu_plugin_register_atexit_cb(uint64_t plugin, Exited *callback, void *context);
uint64_t qemu_plugin_end_code(void);
uint64_t qemu_plugin_tb_vaddr(const void *block);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
void *qemu_plugin_insn_haddr(const void *instruction);

EXPORTED int qemu_plugin_install(uint64_t plugin, const void *information, int count, char **words);
EXPORTED int qemu_plugin_version = 1;

static FILE *blocks;
static FILE *trace;
static uintptr_t block_count; // qemu translates one block at a time

static void note_entry(unsigned processor, void *context)
{
    (void)processor;
    uint32_t number = (uint32_t)(uintptr_t)context;
    fwrite(&number, sizeof number, 1, trace);
}

static void note_block(uint64_t plugin, void *block)
{
    (void)plugin;
    if (qemu_plugin_tb_vaddr(block) < qemu_plugin_end_code()) {
        return;
    }
    fprintf(blocks, "%" PRIx64 " ", qemu_plugin_tb_vaddr(block));
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        const uint8_t *bytes = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, i));
        fprintf(blocks, "%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2], bytes[3]);
    }
    fputc('\n', blocks);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the context is only a number
    qemu_plugin_register_vcpu_tb_exec_cb(block, note_entry, 0, (void *)block_count++);
}

static void finish(uint64_t plugin, void *context)
{
    (void)plugin;
    (void)context;
    fflush(blocks);
    fflush(trace);
}

int qemu_plugin_install(uint64_t plugin, const void *information, int count, char **words)
{
    (void)information;
    (void)count;
    (void)words;
    blocks = fopen("blocks", "we");
    trace = fopen("trace", "we");
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, note_block);
    qemu_plugin_register_atexit_cb(plugin, finish, NULL);
    return blocks && trace ? 0 : 1;
}
