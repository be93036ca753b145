// Turns each pointer into an i64: the address of its object, which is a multiple of 2^32, plus a
// signed offset. Casts, comparisons and pointers in memory then need nothing more. An access takes
// the low half as its offset, and its object from the origin analysis, so the high half is nearly
// always dead. Where the origin is open, the access branches on the high half.
//
// A 32-bit pointer becomes an i32 in the same way, but its objects are closer: each binding has a
// share of 2^NARROW_BINDING_BITS, and the variables lie side by side below the first.
//
// Bindings change from launch to launch, so a pointer that may outlive its launch cannot name one.
// It has the address of the bytes in host memory, and each access translates that. This holds for
// pointers to program-scope variables, and for those to all buffers if the kernel keeps any in
// memory.
//
// Where buffers are placed BY_ADDRESS, they are all one object, and its pointers are the device's.
#include <stdlib.h>

#include "compiler/analysis/kept_pointers.h"
#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/program_variables.h"
#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"
#include "compiler/shader/reachable.h"

enum {
    FIRST_VARIABLE = NO_BINDING + 1, // objects below this are bindings
    NARROW_GAP = 4096,               // bytes between variables, and after null
};

// Where an access goes.
typedef struct Target {
    uint32_t object;            // or open_object
    const IrArgument *argument; // that its pointer derives from, or NULL
} Target;

typedef struct Lowering {
    IrFunction *function;
    const MemoryPlan *plan;
    IrType type;                  // that pointers become
    uint64_t *variable_addresses; // by id
    const IrArgument *variables;  // the buffer of program-scope variables, or NULL
    bool has_host_addresses;      // for all buffers
    bool checks_pointers;         // since some may come from another launch
    Target *targets;              // by id of an access
    ARRAY(uint32_t) candidates[IR_SPACE_COUNT];
} Lowering;

static const uint32_t open_object = UINT32_MAX;

// NULL for the service binding.
static const IrArgument *argument_at(const Lowering *lowering, uint32_t slot)
{
    const IrKernel *kernel = lowering->plan->kernel;
    return slot == launch_words_offset(kernel) ? NULL : ir_argument_at(kernel, slot);
}

static size_t index_of(const Lowering *lowering, const IrArgument *argument)
{
    return (size_t)(argument - lowering->plan->kernel->arguments.items);
}

static ArgumentPlace place_of(const Lowering *lowering, const IrArgument *argument)
{
    return argument ? lowering->plan->places[index_of(lowering, argument)]
                    : (ArgumentPlace){.binding = SERVICE_BINDING};
}

static bool has_host_address(const Lowering *lowering, const IrArgument *argument)
{
    return argument && place_of(lowering, argument).binding != NO_BINDING &&
           (lowering->has_host_addresses || argument == lowering->variables);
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

static Target target_of(const Lowering *lowering, const IrInstr *origin)
{
    if (!origin) {
        return (Target){.object = open_object};
    }
    if (origin->op == IR_ADDRESS) {
        return (Target){.object = variable_object(origin->variable)};
    }
    const IrArgument *argument = argument_at(lowering, origin->argument_offset);
    return (Target){place_of(lowering, argument).binding, argument};
}

static IrSpace space_of_buffer(const IrArgument *argument)
{
    return argument->space == IR_CONSTANT_SPACE ? IR_CONSTANT_SPACE : IR_GLOBAL;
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
            add_candidate(lowering, space_of_buffer(argument), binding);
        }
    }
    if (lowering->plan->is_by_address) {
        add_candidate(lowering, IR_GLOBAL, BY_ADDRESS);
        add_candidate(lowering, IR_CONSTANT_SPACE, BY_ADDRESS);
    }
    // Constants lie with the program-scope variables if there are any.
    add_candidate(lowering, IR_CONSTANT_SPACE, place_of(lowering, lowering->variables).binding);

    // pass_place_variables has left at most one variable in a space with open pointers.
    const IrVariableList *variables = &lowering->function->variables;
    add_candidate(lowering, IR_LOCAL, SERVICE_BINDING);
    add_candidate(lowering, IR_PRIVATE, SERVICE_BINDING);
    for (size_t i = 0; i < variables->count; i++) {
        const IrVariable *variable = variables->items[i];
        lowering->candidates[variable->space].items[0] = variable_object(variable);
    }
}

static IrInstr *address_in_binding(const Lowering *lowering, IrBuilder *builder,
                                   const IrArgument *argument)
{
    ArgumentPlace place = place_of(lowering, argument);
    if (place.binding == NO_BINDING) {
        return ir_int(builder, lowering->type, 0);
    }
    if (place.binding == BY_ADDRESS) {
        return ir_binary_int(builder, IR_AND, ir_argument(builder, IR_I64, argument->offset),
                             -(int64_t)MAX(place.base_alignment, 1));
    }
    IrInstr *start =
        ir_constant(builder->function, lowering->type, object_address(lowering, place.binding));
    if (!argument || place.base_alignment == 0) {
        return start;
    }
    IrInstr *base = ir_argument(builder, IR_I32, argument->offset);
    base = ir_binary_int(builder, IR_AND, base, -(int64_t)place.base_alignment);
    return ir_binary(builder, IR_ADD, start, ir_resize(builder, lowering->type, base, false));
}

static IrInstr *address_word(const Lowering *lowering, IrBuilder *builder,
                             const IrArgument *argument, size_t field)
{
    uint32_t offset = buffer_address_offset(lowering->plan->kernel, index_of(lowering, argument));
    return ir_argument(builder, lowering->type, offset + (uint32_t)field);
}

// The masks change nothing, but show the alignment.
static IrInstr *lower_argument(const Lowering *lowering, IrBuilder *builder,
                               const IrArgument *argument)
{
    if (!has_host_address(lowering, argument)) {
        return address_in_binding(lowering, builder, argument);
    }
    if (argument == lowering->variables) {
        IrInstr *address =
            ir_argument(builder, lowering->type, argument->offset + IR_VARIABLES_ADDRESS_OFFSET);
        return ir_binary_int(builder, IR_AND, address, -(int64_t)IR_LARGEST_ALIGNMENT);
    }
    IrInstr *address = address_word(lowering, builder, argument, offsetof(BufferAddress, start));
    ArgumentPlace place = place_of(lowering, argument);
    int64_t alignment =
        place.binding == BY_ADDRESS ? MAX(place.base_alignment, 1) : BUFFER_ADDRESS_ALIGNMENT;
    return ir_binary_int(builder, IR_AND, address, -MIN(alignment, BUFFER_ADDRESS_ALIGNMENT));
}

static IrInstr *size_of_buffer(const Lowering *lowering, IrBuilder *builder,
                               const IrArgument *argument)
{
    return argument == lowering->variables
               ? ir_int(builder, lowering->type, lowering->plan->kernel->variables_size)
               : address_word(lowering, builder, argument, offsetof(BufferAddress, size));
}

// Turns a host address within this argument's memory into one within its binding.
static IrInstr *translate(const Lowering *lowering, IrBuilder *builder, IrInstr *pointer,
                          const IrArgument *argument, IrInstr **offset)
{
    *offset = ir_binary(builder, IR_SUB, pointer, lower_argument(lowering, builder, argument));
    return ir_binary(builder, IR_ADD, address_in_binding(lowering, builder, argument), *offset);
}

// Translates the pointer of an access that may go to any buffer. Returns whether it names one.
static IrInstr *translate_open_pointer(const Lowering *lowering, IrBuilder *builder,
                                       IrInstr *access)
{
    const IrKernel *kernel = lowering->plan->kernel;
    IrInstr *pointer = access->operands[0];
    IrInstr *is_known = ir_bool(builder, false);
    if (access->space == IR_CONSTANT_SPACE && !lowering->variables) {
        IrInstr *offset =
            ir_binary(builder, IR_SUB, pointer, address_in_binding(lowering, builder, NULL));
        is_known = ir_binary_int(builder, IR_ULT, offset, 1 << NARROW_BINDING_BITS);
    }
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        if (!has_host_address(lowering, argument) ||
            (space_of_buffer(argument) != access->space && argument != lowering->variables)) {
            continue;
        }
        IrInstr *offset = NULL;
        IrInstr *moved = translate(lowering, builder, pointer, argument, &offset);
        IrInstr *is_inside =
            ir_binary(builder, IR_ULT, offset, size_of_buffer(lowering, builder, argument));
        access->operands[0] = ir_ternary(builder, IR_SELECT, is_inside, moved, access->operands[0]);
        is_known = ir_binary(builder, IR_OR, is_known, is_inside);
    }
    return is_known;
}

// A copy of the access that goes to this object. Through a null pointer nothing happens.
static IrInstr *access_object(const Lowering *lowering, IrBuilder *builder, const IrInstr *access,
                              uint32_t object)
{
    if (object == NO_BINDING) {
        return access->type == IR_VOID ? NULL : ir_constant(builder->function, access->type, 0);
    }
    IrSpace space = access->space == IR_CONSTANT_SPACE ? IR_CONSTANT_SPACE : IR_GLOBAL;
    if (object == BY_ADDRESS) {
        IrInstr *pointer = ir_reinterpret(builder, IR_POINTER, access->operands[0]);
        IrInstr *copy = ir_copy_access(builder, access, space);
        copy->operands[0] = pointer;
        return copy;
    }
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
    // Device addresses lie on both sides of the only other object that there can then be.
    bool is_first_or_other = objects[half] == BY_ADDRESS;
    uint64_t bound = object_address(lowering, objects[is_first_or_other ? 0 : half]) >> shift;
    IrInstr *is_below = ir_binary_int(builder, is_first_or_other ? IR_EQ : IR_ULT,
                                      ir_resize(builder, IR_I32, high, false), (int64_t)bound);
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

// In 32 bits, an address of the host's may also be that of a variable or of the service binding.
static void refuse_if_narrow(const Lowering *lowering, bool needs_distinct_addresses)
{
    if (lowering->type == IR_I32 && needs_distinct_addresses) {
        arena_fail(lowering->function->arena,
                   "a 32-bit pointer that may outlive the launch cannot be told from others");
    }
}

static IrInstr *access_any_candidate(const Lowering *lowering, IrBuilder *builder,
                                     const IrInstr *access)
{
    return access_one_of(lowering, builder, access, lowering->candidates[access->space].items,
                         lowering->candidates[access->space].count);
}

// A pointer into a buffer that this launch lacks must reach no other, and is reported.
static IrInstr *access_if_known(const Lowering *lowering, IrBuilder *builder, const IrInstr *access,
                                IrInstr *is_known)
{
    IrInstr *choice = ir_if(builder, is_known);
    IrBuilder known = ir_builder_in(builder, choice, IR_THEN);
    IrBuilder stray = ir_builder_in(builder, choice, IR_ELSE);
    IrInstr *values[2];
    values[0] = access_any_candidate(lowering, &known, access);
    values[1] = access_object(lowering, &stray, access, NO_BINDING);
    ir_store(&stray, IR_GLOBAL,
             status_address(&stray, offsetof(ShaderStatus, faults.met_stray_pointer)),
             ir_int(&stray, IR_I32, 1), sizeof(uint32_t));
    return access->type == IR_VOID ? NULL
                                   : ir_result(builder->function, choice, access->type, 2, values);
}

static IrInstr *lower_open_access(const Lowering *lowering, IrBuilder *builder, IrInstr *access)
{
    bool is_in_buffer = access->space == IR_GLOBAL || access->space == IR_CONSTANT_SPACE;
    if (!is_in_buffer || !(lowering->variables || lowering->has_host_addresses)) {
        return access_any_candidate(lowering, builder, access);
    }
    refuse_if_narrow(lowering, lowering->variables || access->space == IR_CONSTANT_SPACE);
    IrInstr *is_known = translate_open_pointer(lowering, builder, access);
    if (lowering->checks_pointers && lowering->plan->is_by_address) {
        is_known =
            translate_if_reachable(builder, lowering->plan->kernel, &access->operands[0], is_known);
    }
    return lowering->checks_pointers ? access_if_known(lowering, builder, access, is_known)
                                     : access_any_candidate(lowering, builder, access);
}

static void lower_access(const Lowering *lowering, IrBuilder *builder, IrInstr *access)
{
    Target target = lowering->targets[access->id];
    if (has_host_address(lowering, target.argument)) {
        access->operands[0] =
            translate(lowering, builder, access->operands[0], target.argument, &(IrInstr *){NULL});
    }
    IrInstr *value = target.object == open_object
                         ? lower_open_access(lowering, builder, access)
                         : access_object(lowering, builder, access, target.object);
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
        ir_replace(instr, lower_argument(lowering, &builder,
                                         argument_at(lowering, instr->argument_offset)));
    } else if (instr->op == IR_ADDRESS) {
        uint64_t address = object_address(lowering, variable_object(instr->variable));
        ir_replace(instr, ir_constant(function, lowering->type, address));
    } else if (instr->op == IR_OFFSET) {
        instr->op = IR_ADD;
        instr->operands[1] = ir_resize(&builder, lowering->type, instr->operands[1], true);
    } else if (instr->op == IR_POINTER_TO_INT || instr->op == IR_INT_TO_POINTER) {
        refuse_if_narrow(lowering, lowering->variables != NULL);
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

bool pass_lower_pointers(IrFunction *function, const MemoryPlan *plan)
{
    KeptPointers kept = find_kept_pointers(function, plan->kernel);
    // The program knows the address of shared virtual memory, and may pass it in as a number.
    bool shows_shared = plan->is_by_address && mixes_pointers_with_data(function);
    Lowering lowering = {.function = function,
                         .plan = plan,
                         .type = function->pointer_int,
                         .variables = ir_hidden_argument(plan->kernel, IR_HIDDEN_VARIABLES),
                         .has_host_addresses = kept.keeps || kept.follows || shows_shared,
                         .checks_pointers = kept.follows != NULL};
    refuse_if_narrow(&lowering, lowering.has_host_addresses && plan->kernel->has_generic_pointers);
    give_variables_addresses(&lowering);
    IrInstr **origins = analyze_origins(function->arena, function);
    lowering.targets = ARENA_ARRAY(function->arena, Target, function->id_count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            lowering.targets[instr->id] = target_of(&lowering, origins[instr->operands[0]->id]);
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
    return lowering.checks_pointers;
}
