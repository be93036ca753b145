// What AArch64 code must keep to, though qemu would run it anyway. A disassembler reads the code of
// random functions, both as it is and with the long forms of a large function.
#include <elf.h>
#include <string.h>

#include "disassembly.h"
#include "parse.h"
#include "random_function.h"
#include "run_code.h"

enum {
    SEED_COUNT = 60,
};

// Nothing else could stand between the two.
static const char load_then_multiply_add[] = "b0:\n"
                                             "  %p = parameter.0 ptr\n"
                                             "  %x = parameter.1 i64\n"
                                             "  %a = load i64 %p\n"
                                             "  %b = mul i64 %a, %x\n"
                                             "  %c = add i64 %b, %x\n"
                                             "  store %p, %c\n"
                                             "  return\n";

// Without the literals that follow it.
static void append_code(Text *code, const Text *object)
{
    const Elf64_Ehdr *header = (const void *)object->data;
    const Elf64_Shdr *sections = (const void *)(object->data + header->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_SYMTAB) {
        table++;
    }
    const Elf64_Sym *entry = (const Elf64_Sym *)(const void *)(object->data + table->sh_offset) + 1;
    text_append_bytes(code, object->data + sections[entry->st_shndx].sh_offset, entry->st_size);
}

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

static bool is_access(const char *line)
{
    return strchr(line, '[') ? strstr(line, " [") != NULL : starts_with(line, "ldr");
}

static bool is_long_multiply_add(const char *line)
{
    static const char *const starts[] = {"madd x", "msub x", "mneg x", "smaddl",
                                         "smsubl", "umaddl", "umsubl"};
    bool matches = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        matches |= starts_with(line, starts[i]);
    }
    return matches;
}

static const char *broken_rule(const char *previous, const char *line)
{
    if (is_access(previous) && is_long_multiply_add(line)) {
        return "a Cortex-A53 may get a multiply-add wrong after an access (erratum 835769)";
    }
    if (starts_with(line, "adrp")) {
        return "a Cortex-A53 may get `adrp` wrong (erratum 843419)";
    }
    if (strstr(line, " x18") || strstr(line, "[x18") || strstr(line, " w18")) {
        return "x18 belongs to the platform";
    }
    return starts_with(line, ".inst") || starts_with(line, "udf") ? "that is no instruction" : NULL;
}

static void enter_as_large(Assembler *assembler)
{
    assembler->is_large = true;
    instruction_sets[SET_AARCH64].machine->enter(assembler);
}

static void test_all(Arena *arena, void *unused)
{
    (void)unused;
    Text code = {.arena = arena};
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        const InstructionSet *set = &instruction_sets[seed % 2 ? SET_AARCH64 : SET_AARCH64_LSE];
        Machine machine = *set->machine;
        machine.enter = seed % 3 ? machine.enter : enter_as_large;
        VirFunction *function = seed == 0 ? parse_function(arena, load_then_multiply_add)
                                          : random_function(arena, seed, &set->vectors);
        MachineCode made = generate_code(function, &machine);
        append_code(&code, &made.object);
    }
    Lines lines = disassemble_aarch64(&code);
    unsigned separated = 0;
    unsigned entries = starts_with(lines.items[0], "bti c");
    for (size_t i = 2; i < lines.count; i++) {
        const char *previous = lines.items[i - 1];
        const char *rule = broken_rule(previous, lines.items[i]);
        if (rule) {
            arena_fail(arena, "'%s' follows '%s', but %s", lines.items[i], previous, rule);
        }
        separated += strcmp(previous, "nop") == 0 && is_long_multiply_add(lines.items[i]) &&
                     is_access(lines.items[i - 2]);
        entries += starts_with(lines.items[i], "bti c");
    }
    if (entries != SEED_COUNT || separated == 0) {
        arena_fail(arena, "%u functions have a landing pad, and the erratum was met %u times",
                   entries, separated);
    }
}

int main(void)
{
    return run_guarded(test_all);
}
