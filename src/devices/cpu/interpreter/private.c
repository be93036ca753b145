// Private variables. Each has a region that holds it for every lane of a batch. A pointer into an
// interleaved one is only a byte offset, which each access scales; other pointers are addresses.
#include "devices/cpu/interpreter/translator.h"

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
    const PrivatePlace *place = &translator->privates.places[variable->id];
    if (place->granule) {
        return (RegisterValue){.whole = code_constant(&translator->code, IR_I64, 0)};
    }
    return strided_value(translator, IR_POINTER, region_of(translator, place),
                         translator->lane_numbers ? place->size : 0);
}

RegisterValue address_of_access(Translator *translator, const IrInstr *access)
{
    RegisterValue pointer = registers_of(translator, access->operands[0]);
    const PrivatePlace *place = interleaved_place(&translator->privates, access);
    if (!place) {
        return pointer;
    }
    Code *code = &translator->code;
    Register *lanes = code_launch_field(code, offsetof(FrameHeader, lane_count));
    Register *row = code_binary(code, IR_MUL, IR_I32, offset_within(translator, pointer), lanes);
    RegisterValue offset;
    if (is_scalar(row)) {
        offset = strided_value(translator, IR_I32, row, place->granule);
    } else {
        Register *size = code_constant(code, IR_I32, place->granule);
        offset = plain_value(translator, IR_I32,
                             code_pure(code, STEP_MULTIPLY_ADD, IR_I32, IR_I32,
                                       translator->lane_numbers, size, row));
    }
    return pointer_sum(translator, region_of(translator, place), offset);
}
