#include "disassembly.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The shell command finds the input in the file $file, which it may overwrite. Returns its output.
static Text run_tool(const Text *input, const char *command)
{
    Arena *arena = input->arena;
    char path[] = "codegen-XXXXXX";
    int descriptor = mkstemp(path);
    if (descriptor < 0 || write(descriptor, input->data, input->length) != (ssize_t)input->length) {
        arena_fail(arena, "cannot write a temporary file");
    }
    close(descriptor);
    FILE *pipe = popen(text_format(arena, "file=%s; %s", path, command), "r");
    Text output = {.arena = arena};
    char buffer[4096];
    for (size_t size; pipe && (size = fread(buffer, 1, sizeof buffer, pipe)) > 0;) {
        text_append_bytes(&output, buffer, size);
    }
    bool has_failed = !pipe || pclose(pipe) != 0;
    unlink(path);
    if (has_failed) {
        arena_fail(arena, "this failed: %s", command);
    }
    return output;
}

static Lines disassemble(const Text *code, const char *tool)
{
    Arena *arena = code->arena;
    Text output =
        run_tool(code, text_format(arena, "%s -D -z -b binary --no-show-raw-insn $file", tool));
    Lines lines = {0};
    for (char *rest = output.data, *line; (line = strtok_r(rest, "\n", &rest));) {
        char *words = strstr(line, ":\t");
        if (!words) {
            continue;
        }
        Text text = {.arena = arena};
        words++;
        for (char *word; (word = strtok_r(words, " \t", &words));) {
            text_printf(&text, "%s%s", text.length ? " " : "", word);
        }
        ARRAY_PUSH(arena, &lines, text_string(&text));
    }
    return lines;
}

Lines disassemble_x86_64(const Text *code)
{
    return disassemble(code, "x86_64-linux-gnu-objdump -m i386:x86-64 -M intel");
}

Lines disassemble_aarch64(const Text *code)
{
    return disassemble(code, "aarch64-linux-gnu-objdump -m aarch64");
}

Text text_section_of_aarch64(const Text *object)
{
    return run_tool(object, "aarch64-linux-gnu-objcopy -O binary -j .text $file && cat $file");
}

Text assemble_aarch64(const Text *source)
{
    Text object = run_tool(source, "aarch64-linux-gnu-as -march=armv8.5-a+fp16 -o $file.o $file && "
                                   "mv $file.o $file && cat $file");
    return text_section_of_aarch64(&object);
}

void patch_labels(const Assembler *assembler)
{
    for (size_t i = 0; i < assembler->references.count; i++) {
        Reference reference = assembler->references.items[i];
        int64_t distance = (int64_t)assembler->labels.items[reference.label] - reference.offset;
        assembler->machine->patch((uint8_t *)assembler->code.data + reference.offset, distance);
    }
}

void require_equal_lines(Arena *arena, const Lines *actual, const Lines *expected)
{
    unsigned failures = 0;
    for (size_t i = 0; i < MIN(actual->count, expected->count); i++) {
        if (strcmp(actual->items[i], expected->items[i]) != 0 && failures++ < 30) {
            printf("instruction %zu is '%s', not '%s'\n", i, actual->items[i], expected->items[i]);
        }
    }
    if (failures > 0 || actual->count != expected->count) {
        arena_fail(arena, "of %zu instructions, %u differ, and %zu were expected", actual->count,
                   failures, expected->count);
    }
    printf("%zu instructions agree\n", actual->count);
}

VirInstr *located(Arena *arena, VirInstr model, const Location locations[6])
{
    VirInstr *instr = arena_copy(arena, &model, sizeof model);
    instr->operands = model.operands ? model.operands : ARENA_ARRAY(arena, VirInstr *, 6);
    instr->operand_locations = arena_copy(arena, locations, 6 * sizeof(Location));
    return instr;
}

int run_guarded(void (*test)(Arena *arena, void *unused))
{
    Arena *arena = arena_create();
    bool passed = arena_guard(arena, test, NULL) == ARENA_OK;
    if (!passed) {
        printf("%s\n", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
