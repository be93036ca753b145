// Private variables. Each has a region that holds it for every lane of a batch.
//
// Usually one lane's copy follows another's, and pointers are real addresses. An array that is
// only ever accessed by whole elements is interleaved instead, so that the same element of all
// lanes is consecutive. A pointer into it is then a byte offset, which each access scales.
#include "compiler/analysis/origin.h"
#include "devices/cpu/interpreter/translator.h"

static PrivatePlace *place_of(const Translator *translator, const IrInstr *pointer)
{
    const IrInstr *origin = pointer->type == IR_POINTER ? translator->origins[pointer->id] : NULL;
    if (!origin || origin->op != IR_ADDRESS || origin->variable->space != IR_PRIVATE) {
        return NULL;
    }
    return &translator->private_places[origin->variable->id];
}

static void note_use(const Translator *translator, const IrInstr *user, unsigned operand)
{
    PrivatePlace *place = place_of(translator, user->operands[operand]);
    if (!place || place == place_of(translator, user)) {
        return;
    }
    bool is_address = (user->op == IR_LOAD || user->op == IR_STORE) && operand == 0;
    unsigned size = is_address ? ir_type_size(translator->function, ir_access_type(user)) : 0;
    if (!is_address || user->alignment < size || place->alignment < size ||
        (place->element_size != 0 && place->element_size != size)) {
        place->is_interleaved = false;
    }
    place->element_size = size;
}

void place_private_variables(Translator *translator)
{
    const IrFunction *function = translator->function;
    Arena *arena = translator->code.arena;
    translator->origins = analyze_origins(arena, function);
    translator->private_places = ARENA_ARRAY(arena, PrivatePlace, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        if (variable->space == IR_PRIVATE) {
            uint32_t alignment = MAX(variable->alignment, 1);
            translator->private_size = align_up(translator->private_size, alignment);
            translator->private_places[variable->id] = (PrivatePlace){
                .offset = translator->private_size,
                .size = (uint32_t)align_up(variable->size, alignment),
                .alignment = alignment,
                .is_interleaved = translator->lane_numbers != NULL,
            };
            translator->private_size += translator->private_places[variable->id].size;
        }
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (unsigned k = 0; k < instr->operand_count; k++) {
            note_use(translator, instr, k);
        }
    }
}

static Register *region_of(Translator *translator, const PrivatePlace *place)
{
    Code *code = &translator->code;
    IrType type = translator->function->pointer_int;
    Register *memory = code_launch_field(code, offsetof(FrameHeader, private_memory));
    Register *lanes = code_launch_field(code, offsetof(FrameHeader, lane_count));
    Register *start =
        code_binary(code, IR_MUL, type, code_constant(code, type, place->offset), lanes);
    return code_binary(code, IR_ADD, type, memory, start);
}

RegisterValue translate_private_address(Translator *translator, const IrVariable *variable)
{
    const PrivatePlace *place = &translator->private_places[variable->id];
    if (place->is_interleaved) {
        return (RegisterValue){.whole = code_constant(&translator->code, IR_I64, 0)};
    }
    return strided_value(translator, IR_POINTER, region_of(translator, place),
                         translator->lane_numbers ? place->size : 0);
}

RegisterValue address_of_access(Translator *translator, const IrInstr *access)
{
    RegisterValue pointer = registers_of(translator, access->operands[0]);
    const PrivatePlace *place = place_of(translator, access->operands[0]);
    if (!place || !place->is_interleaved) {
        return pointer;
    }
    Code *code = &translator->code;
    Register *lanes = code_launch_field(code, offsetof(FrameHeader, lane_count));
    Register *row = code_binary(code, IR_MUL, IR_I32, offset_within(translator, pointer), lanes);
    RegisterValue offset;
    if (is_scalar(row)) {
        offset = strided_value(translator, IR_I32, row, place->element_size);
    } else {
        Register *size = code_constant(code, IR_I32, place->element_size);
        offset = plain_value(translator, IR_I32,
                             code_pure(code, STEP_MULTIPLY_ADD, IR_I32, IR_I32,
                                       translator->lane_numbers, size, row));
    }
    return pointer_sum(translator, region_of(translator, place), offset);
}
