// Hands each instruction to its handler.
#include <string.h>

#include "compiler/front/spirv/translator.h"

enum {
    INSTR_LIMIT = 2000000,
    CHARGE_LIMIT = 512 << 20,
};

typedef struct Handling {
    Value (*handler)(Translator *translator);
    SpirvCapability capability;
} Handling;

static Handling handling_of(SpirvOp op)
{
    switch (op) {
#define INSTRUCTION(name, opcode, form, handler, capability)                                       \
    case Op##name:                                                                                 \
        return (Handling){translate_op_##handler, CAPABILITY_##capability};
#include "compiler/front/spirv/instructions.def"
#undef INSTRUCTION
    }
    return (Handling){0};
}

Value translate_op_ignored(Translator *translator)
{
    (void)translator;
    return (Value){0};
}

// What functions.c and control.c read where it belongs.
Value translate_op_misplaced(Translator *translator)
{
    reject_op(translator, "it cannot stand here");
}

bool is_module_level(const Instruction *instruction)
{
    Value (*handler)(Translator *) = handling_of(instruction->op).handler;
    return handler == translate_op_requirement || handler == translate_op_annotation ||
           handler == translate_op_type || handler == translate_op_constant;
}

static bool is_for_debugging(const char *set)
{
    return strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0 ||
           text_has_word("OpenCL.DebugInfo.100 DebugInfo SPIRV.debug", set, strlen(set));
}

bool has_no_effect(const Translator *translator, const Instruction *instruction)
{
    return instruction->op == OpExtInst
               ? is_for_debugging(instruction_set_of(translator, instruction))
               : handling_of(instruction->op).handler == translate_op_ignored;
}

void require_capability(Translator *translator, uint32_t capability)
{
    const char *lack =
        spirv_lacks_capability(translator->scratch, translator->request->target, capability);
    if (lack) {
        reject_op(translator, "it needs %s", lack);
    }
}

Value run_handler(Translator *translator, const Instruction *instruction)
{
    translator->reader.at = instruction;
    Handling handling = handling_of(instruction->op);
    reject_unless(translator, handling.handler, "AnyCL does not support this instruction");
    if (handling.capability != CAPABILITY_KERNEL) {
        require_capability(translator, handling.capability);
    }
    Value value = translator->has_odd_integers ? translate_odd_operation(translator) : (Value){0};
    value = value.type ? value : handling.handler(translator);
    if (value.type && !types_match(value.type, result_type(translator))) {
        reject_op(translator, "it gives a '%s', but its result type is '%s'",
                  type_name(translator->scratch, value.type->c),
                  type_name(translator->scratch, result_type(translator)->c));
    }
    value.type = value.type ? result_type(translator) : NULL;
    return value;
}

void begin_instruction(Translator *translator, const Instruction *instruction)
{
    translator->reader.at = instruction;
    if (instruction->line) {
        translator->builder->location = location_of(translator, instruction);
    }
    // A few words can make thousands of instructions, as by copying a struct.
    if (translator->finished_instr_count + translator->builder->function->id_count > INSTR_LIMIT) {
        reject_op(translator, "the program has more than %d instructions", INSTR_LIMIT);
    }
}

void charge_bytes(Translator *translator, uint64_t bytes)
{
    translator->charged_bytes += bytes;
    if (translator->charged_bytes > CHARGE_LIMIT) {
        reject_op(translator, "the module's constants and variables take more than %d MiB to read",
                  CHARGE_LIMIT >> 20);
    }
}

void translate_instruction(Translator *translator, const Instruction *instruction)
{
    begin_instruction(translator, instruction);
    if (has_no_effect(translator, instruction)) {
        return;
    }
    reject_unless(translator, !is_module_level(instruction), "it cannot stand in a function");
    Value value = run_handler(translator, instruction);
    if (value.type) {
        Meaning *meaning = meaning_of(translator, instruction->result);
        meaning->value = value;
        meaning->function = translator->builder->function;
        meaning->block = translator->block;
    }
}
