// Turns each pointer into an i64: the address of its object, which is a multiple of 2^32, plus a
// signed offset. Casts, comparisons and pointers in memory then need nothing more. An access takes
// the low half as its offset, and its object from the origin analysis, so the high half is nearly
// always dead. Where the origin is open, the access branches on the high half.
//
// A 32-bit pointer becomes an i32 in the same way, but its objects are closer: each binding has a
// share of 2^NARROW_BINDING_BITS, and the variables lie side by side below the first.
//
// Pointers to program-scope variables outlive a launch, so they do not name a binding: each access
// that may have one translates it.
#include <stdlib.h>

#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/program_variables.h"
#include "compiler/shader/lowering.h"

enum {
    FIRST_VARIABLE = NO_BINDING + 1, // objects below this are bindings
    NARROW_GAP = 4096,               // bytes between variables, and after null
};

typedef struct Lowering {
    IrFunction *function;
    const MemoryPlan *plan;
    IrType type;                  // that pointers become
    uint64_t *variable_addresses; // by id
    uint32_t *objects;            // by id of an access, where its origin is known
    ARRAY(uint32_t) candidates[IR_SPACE_COUNT];
} Lowering;

static const uint32_t open_object = UINT32_MAX;
static const uint32_t program_variables = UINT32_MAX - 1;

static bool is_variables_argument(const IrKernel *kernel, uint32_t slot)
{
    return kernel->variables_size &&
           slot == ir_hidden_argument(kernel, IR_HIDDEN_VARIABLES)->offset;
}

static ArgumentPlace place_of(const Lowering *lowering, uint32_t slot)
{
    const IrKernel *kernel = lowering->plan->kernel;
    if (slot == launch_words_offset(kernel)) {
        return (ArgumentPlace){.binding = SERVICE_BINDING};
    }
    return lowering->plan->places[ir_argument_at(kernel, slot) - kernel->arguments.items];
}

static uint32_t variable_object(const IrVariable *variable)
{
    return FIRST_VARIABLE + variable->id;
}

static void give_variables_addresses(Lowering *lowering)
{
    const IrVariableList *variables = &lowering->function->variables;
    lowering->variable_addresses =
        ARENA_ARRAY(lowering->function->arena, uint64_t, variables->count);
    uint64_t end = 0;
    for (size_t i = 0; i < variables->count; i++) {
        const IrVariable *variable = variables->items[i];
        uint64_t narrow = align_up(end + NARROW_GAP, MAX(variable->alignment, NARROW_GAP));
        end = narrow + variable->size;
        lowering->variable_addresses[variable->id] =
            lowering->type == IR_I32 ? narrow : binding_address(IR_I64, variable_object(variable));
    }
}

static uint64_t object_address(const Lowering *lowering, uint32_t object)
{
    return object < FIRST_VARIABLE ? binding_address(lowering->type, object)
                                   : lowering->variable_addresses[object - FIRST_VARIABLE];
}

static uint32_t object_of(const Lowering *lowering, const IrInstr *origin)
{
    if (!origin) {
        return open_object;
    }
    if (origin->op == IR_ADDRESS) {
        return variable_object(origin->variable);
    }
    return is_variables_argument(lowering->plan->kernel, origin->argument_offset)
               ? program_variables
               : place_of(lowering, origin->argument_offset).binding;
}

static void add_candidate(Lowering *lowering, IrSpace space, uint32_t object)
{
    for (size_t i = 0; i < lowering->candidates[space].count; i++) {
        if (lowering->candidates[space].items[i] == object) {
            return;
        }
    }
    ARRAY_PUSH(lowering->function->arena, &lowering->candidates[space], object);
}

// The objects that an open pointer into each space may name.
static void find_candidates(Lowering *lowering)
{
    const IrKernel *kernel = lowering->plan->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        uint32_t binding = lowering->plan->places[i].binding;
        if (binding != NO_BINDING) {
            bool is_constant = argument->space == IR_CONSTANT_SPACE;
            add_candidate(lowering, is_constant ? IR_CONSTANT_SPACE : IR_GLOBAL, binding);
        }
    }
    add_candidate(lowering, IR_CONSTANT_SPACE,
                  kernel->variables_size
                      ? lowering->plan->places[ir_hidden_index(kernel, IR_HIDDEN_VARIABLES)].binding
                      : SERVICE_BINDING);

    // pass_place_variables has left at most one variable in a space with open pointers.
    const IrVariableList *variables = &lowering->function->variables;
    add_candidate(lowering, IR_LOCAL, SERVICE_BINDING);
    add_candidate(lowering, IR_PRIVATE, SERVICE_BINDING);
    for (size_t i = 0; i < variables->count; i++) {
        const IrVariable *variable = variables->items[i];
        lowering->candidates[variable->space].items[0] = variable_object(variable);
    }
}

static IrInstr *address_in_binding(const Lowering *lowering, IrBuilder *builder, uint32_t slot)
{
    ArgumentPlace place = place_of(lowering, slot);
    if (place.binding == NO_BINDING) {
        return ir_int(builder, lowering->type, 0);
    }
    IrInstr *start =
        ir_constant(builder->function, lowering->type, object_address(lowering, place.binding));
    if (place.base_alignment == 0) {
        return start;
    }
    IrInstr *base = ir_argument(builder, IR_I32, slot);
    base = ir_binary_int(builder, IR_AND, base, -(int64_t)place.base_alignment);
    return ir_binary(builder, IR_ADD, start, ir_resize(builder, lowering->type, base, false));
}

static IrInstr *lower_argument(const Lowering *lowering, IrBuilder *builder, uint32_t slot)
{
    if (!is_variables_argument(lowering->plan->kernel, slot)) {
        return address_in_binding(lowering, builder, slot);
    }
    IrInstr *address = ir_argument(builder, lowering->type, slot + IR_VARIABLES_ADDRESS_OFFSET);
    return ir_binary_int(builder, IR_AND, address, -(int64_t)IR_LARGEST_ALIGNMENT);
}

static IrInstr *translate_pointer(const Lowering *lowering, IrBuilder *builder, IrInstr *pointer,
                                  bool is_certain)
{
    const IrKernel *kernel = lowering->plan->kernel;
    uint32_t slot = ir_hidden_argument(kernel, IR_HIDDEN_VARIABLES)->offset;
    IrInstr *offset = ir_binary(builder, IR_SUB, pointer, lower_argument(lowering, builder, slot));
    IrInstr *moved =
        ir_binary(builder, IR_ADD, address_in_binding(lowering, builder, slot), offset);
    IrInstr *is_inside = is_certain
                             ? ir_bool(builder, true)
                             : ir_binary_int(builder, IR_ULT, offset, kernel->variables_size);
    return ir_ternary(builder, IR_SELECT, is_inside, moved, pointer);
}

// A copy of the access that goes to this object. Through a null pointer nothing happens.
static IrInstr *access_object(const Lowering *lowering, IrBuilder *builder, const IrInstr *access,
                              uint32_t object)
{
    if (object == NO_BINDING) {
        return access->type == IR_VOID ? NULL : ir_constant(builder->function, access->type, 0);
    }
    IrSpace space = access->space == IR_CONSTANT_SPACE ? IR_CONSTANT_SPACE : IR_GLOBAL;
    IrInstr *start = NULL;
    if (object < FIRST_VARIABLE) {
        start = ir_argument(builder, IR_POINTER, object);
    } else {
        IrVariable *variable = builder->function->variables.items[object - FIRST_VARIABLE];
        start = ir_address(builder, variable);
        space = variable->space;
    }
    IrInstr *offset = ir_resize(builder, IR_I32, access->operands[0], false);
    if (lowering->type == IR_I32) {
        offset = ir_binary_int(builder, IR_SUB, offset, (int64_t)object_address(lowering, object));
    }
    IrInstr *address = ir_binary(builder, IR_OFFSET, start, offset);
    IrInstr *copy = ir_copy_access(builder, access, space);
    copy->operands[0] = address;
    return copy;
}

// Picks among objects in increasing order by bisection.
static IrInstr *access_one_of(const Lowering *lowering, IrBuilder *builder, const IrInstr *access,
                              const uint32_t *objects, size_t count)
{
    if (count <= 1) {
        return access_object(lowering, builder, access, count == 1 ? objects[0] : NO_BINDING);
    }
    size_t half = count / 2;
    // A valid access has an offset that is not negative, so the high bits are the object's.
    unsigned shift = lowering->type == IR_I32 ? NARROW_BINDING_BITS : 32;
    IrInstr *high = ir_binary_int(builder, IR_LSHR, access->operands[0], shift);
    IrInstr *is_below = ir_binary_int(builder, IR_ULT, ir_resize(builder, IR_I32, high, false),
                                      (int64_t)(object_address(lowering, objects[half]) >> shift));
    IrInstr *choice = ir_if(builder, is_below);
    IrBuilder below = ir_builder_in(builder, choice, IR_THEN);
    IrBuilder above = ir_builder_in(builder, choice, IR_ELSE);
    IrInstr *values[2];
    values[0] = access_one_of(lowering, &below, access, objects, half);
    values[1] = access_one_of(lowering, &above, access, objects + half, count - half);
    if (access->type == IR_VOID) {
        return NULL;
    }
    return ir_result(builder->function, choice, access->type, 2, values);
}

// In 32 bits, the host's address of a program-scope variable may also be another object's.
static void require_distinct_addresses(const Lowering *lowering)
{
    if (lowering->type == IR_I32 && lowering->plan->kernel->variables_size) {
        arena_fail(lowering->function->arena, "a 32-bit pointer that may be to a program-scope "
                                              "variable cannot be told from others");
    }
}

static void lower_access(const Lowering *lowering, IrBuilder *builder, IrInstr *access)
{
    uint32_t object = lowering->objects[access->id];
    const IrKernel *kernel = lowering->plan->kernel;
    bool is_in_buffer = access->space == IR_GLOBAL || access->space == IR_CONSTANT_SPACE;
    if (object == program_variables) {
        access->operands[0] = translate_pointer(lowering, builder, access->operands[0], true);
        object = lowering->plan->places[ir_hidden_index(kernel, IR_HIDDEN_VARIABLES)].binding;
    } else if (object == open_object && is_in_buffer && kernel->variables_size) {
        require_distinct_addresses(lowering);
        access->operands[0] = translate_pointer(lowering, builder, access->operands[0], false);
    }
    IrInstr *value = NULL;
    if (object == open_object) {
        value = access_one_of(lowering, builder, access, lowering->candidates[access->space].items,
                              lowering->candidates[access->space].count);
    } else {
        value = access_object(lowering, builder, access, object);
    }
    if (access->type == IR_VOID) {
        ir_remove(access);
    } else {
        ir_replace(access, value);
    }
}

static void lower_instr(const Lowering *lowering, IrInstr *instr)
{
    IrFunction *function = lowering->function;
    IrBuilder builder = ir_builder_before(function, instr);
    ir_resolve_operands(instr);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const IrInstr *operand = instr->operands[i];
        if (ir_is_constant(operand) && operand->type == IR_POINTER) {
            instr->operands[i] = ir_constant(function, lowering->type, operand->bits);
        }
    }
    bool is_pointer = instr->type == IR_POINTER;
    if (is_pointer) {
        instr->type = lowering->type;
    }
    if (instr->op == IR_ARGUMENT && is_pointer) {
        ir_replace(instr, lower_argument(lowering, &builder, instr->argument_offset));
    } else if (instr->op == IR_ADDRESS) {
        uint64_t address = object_address(lowering, variable_object(instr->variable));
        ir_replace(instr, ir_constant(function, lowering->type, address));
    } else if (instr->op == IR_OFFSET) {
        instr->op = IR_ADD;
        instr->operands[1] = ir_resize(&builder, lowering->type, instr->operands[1], true);
    } else if (instr->op == IR_POINTER_TO_INT || instr->op == IR_INT_TO_POINTER) {
        require_distinct_addresses(lowering);
        ir_replace(instr, instr->operands[0]);
    } else if (ir_is_access(instr)) {
        lower_access(lowering, &builder, instr);
    }
}

static int compare_objects(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void pass_lower_pointers(IrFunction *function, const MemoryPlan *plan)
{
    Lowering lowering = {.function = function, .plan = plan, .type = function->pointer_int};
    give_variables_addresses(&lowering);
    IrInstr **origins = analyze_origins(function->arena, function);
    lowering.objects = ARENA_ARRAY(function->arena, uint32_t, function->id_count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            lowering.objects[instr->id] = object_of(&lowering, origins[instr->operands[0]->id]);
        }
    }
    find_candidates(&lowering);
    for (IrSpace space = 0; space < IR_SPACE_COUNT; space++) {
        if (lowering.candidates[space].count > 1) {
            qsort(lowering.candidates[space].items, lowering.candidates[space].count,
                  sizeof(uint32_t), compare_objects);
        }
    }
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        lower_instr(&lowering, instr);
    }
    ir_resolve_all(function);
}
