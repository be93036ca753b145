// Cuts a module into instructions, and reads their operands. It knows nothing of what they mean.
// Whatever is malformed fails the arena, with a message that names the instruction.
#pragma once

#include "support/array.h"

typedef enum SpirvOp {
#define INSTRUCTION(name, opcode, form, handler, capability) Op##name = (opcode),
#include "compiler/front/spirv/instructions.def"
#undef INSTRUCTION
} SpirvOp;

typedef uint32_t SpirvId;

typedef struct Instruction {
    SpirvOp op;               // may be a number that the enumeration lacks
    uint32_t position;        // in words, from the start of the module
    SpirvId type;             // 0 if it has none
    SpirvId result;           // likewise
    const uint32_t *operands; // those after the type and the result
    uint32_t operand_count;
    // Where its source is, once annotations.c has found that. The line is 0 if that is not known.
    uint32_t line;
    const char *file;
} Instruction;

typedef struct Reader {
    Arena *arena;
    ARRAY(Instruction) instructions;
    unsigned minor_version;
    uint32_t id_bound;
    const Instruction **definitions; // by id
    const Instruction *at;           // the one being read, which an error names
} Reader;

Reader reader_open(Arena *arena, const void *bytes, size_t size);

_Noreturn void reader_fail(const Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

const char *reader_op_name(SpirvOp op); // NULL if it is unknown

// Makes the word at `opcode` an instruction of its own, with the result of the one that holds it.
Instruction reader_embedded(const Reader *reader, uint32_t opcode);

const Instruction *reader_definition(const Reader *reader, SpirvId id);

// Operands are counted from 0, after the type and the result.
uint32_t reader_word(const Reader *reader, const Instruction *instruction, uint32_t index);
// One word, or two if `size` is 8.
uint64_t reader_number(const Reader *reader, const Instruction *instruction, uint32_t index,
                       uint32_t size);
const char *reader_string(const Reader *reader, const Instruction *instruction, uint32_t index);
uint32_t reader_string_words(const char *string);
