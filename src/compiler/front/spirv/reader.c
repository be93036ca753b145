#include "compiler/front/spirv/reader.h"

#include <string.h>

#include "compiler/front/spirv/spirv.h"

enum {
    MAGIC_NUMBER = 0x07230203,
    VERSION_WORD = 1,
    BOUND_WORD = 3,
    HEADER_WORDS = 5,
    ID_LIMIT = 1 << 22, // SPIR-V's own
    MODULE_SIZE_LIMIT = 256 << 20,
};

// The value is the number of words that come before the operands.
typedef enum Form {
    FORM_PLAIN,
    FORM_RESULT,
    FORM_TYPED,
} Form;

typedef struct Grammar {
    const char *name;
    Form form;
} Grammar;

static Grammar grammar_of(SpirvOp op)
{
    switch (op) {
#define INSTRUCTION(name, opcode, form, handler, capability)                                       \
    case Op##name:                                                                                 \
        return (Grammar){"Op" #name, FORM_##form};
#include "compiler/front/spirv/instructions.def"
#undef INSTRUCTION
    }
    return (Grammar){0};
}

const char *reader_op_name(SpirvOp op)
{
    return grammar_of(op).name;
}

void reader_fail(const Reader *reader, const char *format, ...)
{
    const Instruction *at = reader->at;
    Text message = {.arena = reader->arena};
    if (at && at->line) {
        text_printf(&message, "%.60s:%u: ", at->file, at->line);
    }
    if (at && at->result) {
        text_printf(&message, "%%%u = ", at->result);
    }
    if (!at) {
        text_append(&message, "the SPIR-V module ");
    } else if (reader_op_name(at->op)) {
        text_printf(&message, "%s at word %u: ", reader_op_name(at->op), at->position);
    } else {
        text_printf(&message, "opcode %u at word %u: ", at->op, at->position);
    }
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    arena_fail(reader->arena, "%s", text_string(&message));
}

bool spirv_has_magic_number(const void *bytes, size_t size)
{
    uint32_t word = 0;
    if (size >= sizeof word) {
        memcpy(&word, bytes, sizeof word);
    }
    return word == MAGIC_NUMBER || __builtin_bswap32(word) == MAGIC_NUMBER;
}

static uint32_t *read_header(Reader *reader, const void *bytes, size_t size)
{
    if (!spirv_has_magic_number(bytes, size)) {
        reader_fail(reader, "does not start with SPIR-V's magic number");
    }
    if (size % sizeof(uint32_t) != 0 || size < HEADER_WORDS * sizeof(uint32_t)) {
        reader_fail(reader, "is cut short: %zu bytes are not a header and whole words", size);
    }
    if (size > MODULE_SIZE_LIMIT) {
        reader_fail(reader, "is larger than %d MiB", MODULE_SIZE_LIMIT >> 20);
    }
    uint32_t *words = arena_copy(reader->arena, bytes, size);
    bool is_swapped = words[0] != MAGIC_NUMBER;
    for (size_t i = 0; is_swapped && i < size / sizeof *words; i++) {
        words[i] = __builtin_bswap32(words[i]);
    }
    unsigned major = words[VERSION_WORD] >> 16;
    unsigned minor = words[VERSION_WORD] >> 8 & 0xff;
    if (major != 1 || minor > SPIRV_NEWEST_MINOR_VERSION) {
        reader_fail(reader, "has version %u.%u, and this driver reads 1.0 to 1.%d", major, minor,
                    SPIRV_NEWEST_MINOR_VERSION);
    }
    reader->minor_version = minor;
    reader->id_bound = words[BOUND_WORD];
    if (reader->id_bound > ID_LIMIT) {
        reader_fail(reader, "has more than %d ids", ID_LIMIT);
    }
    return words;
}

// `room` is the number of words that are left in the module.
static Instruction decode(Reader *reader, const uint32_t *words, uint32_t position, size_t room)
{
    Instruction instruction = {.op = words[0] & 0xffff, .position = position};
    Reader here = {.arena = reader->arena, .at = &instruction};
    uint32_t length = words[0] >> 16;
    Form form = grammar_of(instruction.op).form;
    if (length <= form) {
        reader_fail(&here, "it cannot have only %u words", length);
    }
    if (length > room) {
        reader_fail(&here, "it has %u words, but the module ends after %zu", length, room);
    }
    instruction.type = form == FORM_TYPED ? words[1] : 0;
    instruction.result = form == FORM_PLAIN ? 0 : words[form];
    instruction.operands = words + 1 + form;
    instruction.operand_count = length - 1 - form;
    if (form != FORM_PLAIN && (instruction.result == 0 || instruction.result >= reader->id_bound)) {
        reader_fail(&here, "its result is outside the module's ids, which end before %u",
                    reader->id_bound);
    }
    return instruction;
}

static void list_definitions(Reader *reader)
{
    reader->definitions = ARENA_ARRAY(reader->arena, const Instruction *, reader->id_bound);
    for (size_t i = 0; i < reader->instructions.count; i++) {
        const Instruction *instruction = &reader->instructions.items[i];
        reader->at = instruction;
        if (!instruction->result) {
            continue;
        }
        if (reader->definitions[instruction->result]) {
            reader_fail(reader, "the id is already defined at word %u",
                        reader->definitions[instruction->result]->position);
        }
        reader->definitions[instruction->result] = instruction;
    }
    reader->at = NULL;
}

static bool continues(SpirvOp op, SpirvOp earlier)
{
    return (op == OpTypeStructContinuedINTEL && earlier == OpTypeStruct) ||
           (op == OpConstantCompositeContinuedINTEL && earlier == OpConstantComposite) ||
           (op == OpSpecConstantCompositeContinuedINTEL && earlier == OpSpecConstantComposite);
}

// The operands of a continuation are moved up, to follow those of the instruction that it
// continues.
static void append(Reader *reader, uint32_t *words, Instruction instruction)
{
    size_t count = reader->instructions.count;
    Instruction *last = count ? &reader->instructions.items[count - 1] : NULL;
    if (last && continues(instruction.op, last->op)) {
        memmove(words + (last->operands - words) + last->operand_count, instruction.operands,
                instruction.operand_count * sizeof *words);
        last->operand_count += instruction.operand_count;
    } else {
        ARRAY_PUSH(reader->arena, &reader->instructions, instruction);
    }
}

Reader reader_open(Arena *arena, const void *bytes, size_t size)
{
    Reader reader = {.arena = arena};
    uint32_t *words = read_header(&reader, bytes, size);
    size_t count = size / sizeof *words;
    for (uint32_t position = HEADER_WORDS; position < count;) {
        Instruction instruction = decode(&reader, words + position, position, count - position);
        position += words[position] >> 16;
        append(&reader, words, instruction);
    }
    list_definitions(&reader);
    return reader;
}

Instruction reader_embedded(const Reader *reader, uint32_t opcode)
{
    Instruction embedded = *reader->at;
    embedded.op = reader_word(reader, reader->at, opcode);
    embedded.operands += opcode + 1;
    embedded.operand_count -= opcode + 1;
    return embedded;
}

const Instruction *reader_definition(const Reader *reader, SpirvId id)
{
    if (id >= reader->id_bound || !reader->definitions[id]) {
        reader_fail(reader, "%%%u is not defined", id);
    }
    return reader->definitions[id];
}

uint32_t reader_word(const Reader *reader, const Instruction *instruction, uint32_t index)
{
    if (index >= instruction->operand_count) {
        reader_fail(&(Reader){.arena = reader->arena, .at = instruction},
                    "it has too few operands");
    }
    return instruction->operands[index];
}

uint64_t reader_number(const Reader *reader, const Instruction *instruction, uint32_t index,
                       uint32_t size)
{
    uint64_t high = size == sizeof(uint64_t) ? reader_word(reader, instruction, index + 1) : 0;
    return high << 32 | reader_word(reader, instruction, index);
}

const char *reader_string(const Reader *reader, const Instruction *instruction, uint32_t index)
{
    reader_word(reader, instruction, index);
    const char *string = (const char *)(instruction->operands + index);
    if (!memchr(string, '\0', (instruction->operand_count - index) * sizeof(uint32_t))) {
        reader_fail(&(Reader){.arena = reader->arena, .at = instruction}, "its string has no end");
    }
    return string;
}

uint32_t reader_string_words(const char *string)
{
    return (uint32_t)(strlen(string) / sizeof(uint32_t) + 1);
}
