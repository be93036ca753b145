// Names, decorations, execution modes and line numbers.
#include <string.h>

#include "compiler/front/spirv/translator.h"

enum {
    DECORATION_SPEC_ID = 1,
    DECORATION_PACKED = 10,
    DECORATION_BUILT_IN = 11,
    DECORATION_RESTRICT = 19,
    DECORATION_VOLATILE = 21,
    DECORATION_SATURATED = 28,
    DECORATION_PARAMETER = 38,
    DECORATION_ROUNDING = 39,
    DECORATION_FAST_MATH = 40,
    DECORATION_LINKAGE = 41,
    DECORATION_ALIGNMENT = 44,
    DECORATION_ALIGNMENT_ID = 46,

    PARAMETER_BY_VALUE = 2,
    PARAMETER_NO_ALIAS = 4,
    PARAMETER_NO_WRITE = 6,

    ROUNDING_MODE_COUNT = 4,
    FAST_MATH_CONTRACTS = 0x10 | 0x10000, // Fast and AllowContract
    ALIGNMENT_LIMIT = 1 << 16,
    LONGEST_SET_NAME = 64, // in words

    // Of NonSemantic.Shader.DebugInfo.
    DEBUG_LINE = 103,
    DEBUG_NO_LINE = 104,
};

static Decorations *decorations_to_change(Translator *translator, SpirvId id)
{
    // The target may be the result of an instruction that is unknown, and is reported later.
    if (id < translator->reader.id_bound && !translator->reader.definitions[id]) {
        return ARENA_NEW(translator->scratch, Decorations);
    }
    Meaning *meaning = meaning_of(translator, id);
    if (!meaning->decorations) {
        meaning->decorations = ARENA_NEW(translator->scratch, Decorations);
    }
    return meaning->decorations;
}

const Decorations *decorations_of(Translator *translator, SpirvId id)
{
    static const Decorations none;
    const Decorations *decorations = meaning_of(translator, id)->decorations;
    return decorations ? decorations : &none;
}

static void decorate_linkage(Translator *translator, Decorations *decorations)
{
    decorations->linkage_name = reader_string(&translator->reader, translator->reader.at, 2);
    uint32_t linkage =
        literal_operand(translator, 2 + reader_string_words(decorations->linkage_name));
    reject_unless(translator, linkage <= LINKAGE_ONCE, "there is no such linkage type");
    decorations->linkage = (Linkage)linkage;
}

// The other decorations are promises and hints, which can be ignored.
static void decorate(Translator *translator, Decorations *decorations)
{
    const Instruction *instruction = translator->reader.at;
    switch (literal_operand(translator, 1)) {
    case DECORATION_SPEC_ID:
        decorations->specialization = instruction;
        break;
    case DECORATION_BUILT_IN:
        decorations->built_in = instruction;
        break;
    case DECORATION_ALIGNMENT:
    case DECORATION_ALIGNMENT_ID:
        decorations->alignment = instruction;
        break;
    case DECORATION_PACKED:
        decorations->is_packed = true;
        break;
    case DECORATION_RESTRICT:
        decorations->is_restrict = true;
        break;
    case DECORATION_VOLATILE:
        decorations->is_volatile = true;
        break;
    case DECORATION_SATURATED:
        decorations->saturates = true;
        break;
    case DECORATION_PARAMETER:
        decorations->is_by_value |= literal_operand(translator, 2) == PARAMETER_BY_VALUE;
        decorations->is_restrict |= literal_operand(translator, 2) == PARAMETER_NO_ALIAS;
        decorations->is_const |= literal_operand(translator, 2) == PARAMETER_NO_WRITE;
        break;
    case DECORATION_ROUNDING:
        reject_unless(translator, literal_operand(translator, 2) < ROUNDING_MODE_COUNT,
                      "there is no such rounding mode");
        decorations->rounding = literal_operand(translator, 2) + 1;
        break;
    case DECORATION_FAST_MATH:
        decorations->may_contract = literal_operand(translator, 2) & FAST_MATH_CONTRACTS;
        break;
    case DECORATION_LINKAGE:
        decorate_linkage(translator, decorations);
        break;
    default:
        break;
    }
}

static void add_group(Decorations *target, const Decorations *group)
{
    if (group->linkage_name) {
        target->linkage_name = group->linkage_name;
        target->linkage = group->linkage;
    }
    target->built_in = group->built_in ? group->built_in : target->built_in;
    target->specialization = group->specialization ? group->specialization : target->specialization;
    target->alignment = group->alignment ? group->alignment : target->alignment;
    target->rounding = group->rounding ? group->rounding : target->rounding;
    target->saturates |= group->saturates;
    target->may_contract |= group->may_contract;
    target->is_packed |= group->is_packed;
    target->is_by_value |= group->is_by_value;
    target->is_const |= group->is_const;
    target->is_restrict |= group->is_restrict;
    target->is_volatile |= group->is_volatile;
}

Value translate_op_annotation(Translator *translator)
{
    const Instruction *instruction = translator->reader.at;
    Decorations *decorations = decorations_to_change(translator, literal_operand(translator, 0));
    switch (instruction->op) {
    case OpName:
        decorations->name = reader_string(&translator->reader, instruction, 1);
        break;
    case OpExecutionMode:
    case OpExecutionModeId:
        ARRAY_PUSH(translator->scratch, &decorations->execution_modes, instruction);
        break;
    case OpGroupDecorate:
        for (uint32_t i = 1; i < instruction->operand_count; i++) {
            add_group(decorations_to_change(translator, instruction->operands[i]), decorations);
        }
        break;
    default:
        decorate(translator, decorations);
    }
    return (Value){0};
}

const char *name_of(Translator *translator, SpirvId id)
{
    const Decorations *decorations = decorations_of(translator, id);
    const char *name = decorations->linkage_name ? decorations->linkage_name : decorations->name;
    Arena *arena = translator->module->arena;
    charge_bytes(translator, name ? strlen(name) : 0);
    return name ? arena_copy_string(arena, name) : text_format(arena, "id%u", id);
}

uint32_t alignment_of(Translator *translator, SpirvId id)
{
    const Instruction *decoration = decorations_of(translator, id)->alignment;
    if (!decoration) {
        return 1;
    }
    uint32_t word = reader_word(&translator->reader, decoration, 2);
    uint64_t alignment = decoration->op == OpDecorateId ? integer_of_id(translator, word) : word;
    if (!is_power_of_two(alignment) || alignment > ALIGNMENT_LIMIT) {
        reject_op(translator, "the alignment of %%%u is not a power of two up to %d", id,
                  ALIGNMENT_LIMIT);
    }
    return (uint32_t)alignment;
}

// The definition of the id that an operand is, which must be such an instruction.
static const Instruction *follow(const Translator *translator, const Instruction *instruction,
                                 uint32_t index, SpirvOp op)
{
    const Reader *reader = &translator->reader;
    const Instruction *found = reader_definition(reader, reader_word(reader, instruction, index));
    if (found->op != op) {
        reject_op(translator, "%%%u is not an %s", found->result, reader_op_name(op));
    }
    return found;
}

const char *instruction_set_of(const Translator *translator, const Instruction *instruction)
{
    const Instruction *import = follow(translator, instruction, 0, OpExtInstImport);
    reject_unless(translator, import->operand_count <= LONGEST_SET_NAME,
                  "its instruction set is not supported");
    return reader_string(&translator->reader, import, 0);
}

static bool is_debug_instruction(const Translator *translator, uint32_t number)
{
    static const char set[] = "NonSemantic.Shader.DebugInfo.";
    const Instruction *instruction = translator->reader.at;
    return instruction->op == OpExtInst && literal_operand(translator, 1) == number &&
           strncmp(instruction_set_of(translator, instruction), set, strlen(set)) == 0;
}

void find_lines(Translator *translator)
{
    Reader *reader = &translator->reader;
    const char *file = NULL;
    uint32_t line = 0;
    for (size_t i = 0; i < reader->instructions.count; i++) {
        Instruction *instruction = &reader->instructions.items[i];
        reader->at = instruction;
        if (instruction->op == OpLine) {
            file = reader_string(reader, follow(translator, instruction, 0, OpString), 0);
            line = literal_operand(translator, 1);
        } else if (is_debug_instruction(translator, DEBUG_LINE)) {
            // It names a DebugSource, or in DPC++'s version the file's name itself.
            const Instruction *name = reader_definition(reader, literal_operand(translator, 2));
            name = name->op == OpString ? name : follow(translator, name, 2, OpString);
            file = reader_string(reader, name, 0);
            line = reader_word(reader, follow(translator, instruction, 3, OpConstant), 0);
        } else if (instruction->op == OpNoLine || instruction->op == OpFunctionEnd ||
                   is_debug_instruction(translator, DEBUG_NO_LINE)) {
            line = 0;
        }
        instruction->file = file;
        instruction->line = line;
    }
}

IrLocation location_of(Translator *translator, const Instruction *instruction)
{
    uint32_t *number = map_get(&translator->files, &instruction->file, sizeof instruction->file);
    if (!number) {
        IrModule *module = translator->module;
        number = ARENA_NEW(translator->scratch, uint32_t);
        *number = (uint32_t)module->files.count;
        map_put(translator->scratch, &translator->files, &instruction->file,
                sizeof instruction->file, number);
        ARRAY_PUSH(module->arena, &module->files,
                   arena_copy_string(module->arena, instruction->file));
    }
    return (IrLocation){instruction->line, *number};
}

// The host asks about these before any build, so this reads only as much as it must.
SpirvSurvey spirv_survey(Arena *arena, const void *bytes, size_t size)
{
    Arena *scratch = arena_create_scratch(arena);
    Reader reader = reader_open(scratch, bytes, size);
    SpirvSurvey survey = {.minor_version = reader.minor_version};
    for (size_t i = 0; i < reader.instructions.count; i++) {
        const Instruction *decoration = &reader.instructions.items[i];
        reader.at = decoration;
        if (decoration->op != OpDecorate ||
            reader_word(&reader, decoration, 1) != DECORATION_SPEC_ID) {
            continue;
        }
        const Instruction *constant = reader_definition(&reader, decoration->operands[0]);
        SpirvSpecialization entry = {.id = reader_word(&reader, decoration, 2), .size = 1};
        if (constant->op == OpSpecConstant) {
            uint32_t bits = reader_word(&reader, reader_definition(&reader, constant->type), 0);
            entry.size = (uint32_t)(align_up(bits, 8) / 8);
        }
        if (entry.size > sizeof entry.bits) {
            reader_fail(&reader, "the constant has more than 64 bits");
        }
        ARRAY_PUSH(arena, &survey.specializations, entry);
    }
    arena_destroy(scratch);
    return survey;
}
