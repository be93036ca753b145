#include "compiler/codegen/machine/generate.h"

#include "compiler/codegen/machine/allocator.h"
#include "compiler/codegen/machine/assembler.h"
#include "compiler/codegen/machine/schedule.h"
#include "compiler/codegen/machine/selector.h"

enum {
    GROWTH_LIMIT = 8,           // of the number of instructions, through all passes together
    SAVED_REGISTERS_SIZE = 256, // at most, with the return address and the frame's alignment
};

static void rearrange(VirFunction *function)
{
    vir_hoist(function);
    vir_reduce_strength(function);
    vir_reassociate(function);
    vir_tidy(function); // equal values from different blocks have met
    vir_sink(function);
    vir_shorten_chains(function);
}

MachineCode generate_code(VirFunction *function, const Machine *machine)
{
    function->id_limit *= GROWTH_LIMIT;
    if (machine->has_dot_product) {
        vir_find_dot_products(function);
    }
    vir_promote(function);
    vir_expand(function, machine->has, machine);
    vir_lower_masks(function, machine->allocatable[CLASS_MASK] != 0);
    vir_split(function, machine->register_bytes);
    vir_tidy(function);
    if (!function->keeps_order) {
        rearrange(function);
    }

    if (machine->multiplies_by_lane) {
        vir_merge_loads(function);
    }
    MachineFrame frame = {0};
    select_instructions(function, machine, &frame);
    vir_tidy(function);
    if (!function->keeps_order) {
        vir_hoist(function);
        vir_tidy(function);
        schedule_instructions(function, machine);
    }
    allocate_registers(function, machine, &frame);
    frame.size = (uint32_t)align_up(frame.size, VIR_STACK_ALIGNMENT);

    Assembler assembler = assemble(function, machine, &frame);
    MachineCode code = {.object.arena = function->arena};
    code.stack_size = frame.size + SAVED_REGISTERS_SIZE;
    write_object(&assembler, &code.object);
    code.code_size = assembler.code_size;
    code.description = describe_code(&assembler);
    return code;
}
