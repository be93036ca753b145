// The checks go into the kernel as its source has it. Since each is a call, which no pass drops or
// moves, the arithmetic between them can then be optimised.
#include <string.h>

#include "compiler/analysis/origin.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/passes.h"
#include "emulator/device/instrument.h"

enum {
    WIDEST_ACCESS = 16, // that a GPU makes at once
};

uint32_t add_site(Instrumenter *instrumenter, Site site)
{
    CheckedKernel *checked = instrumenter->checked;
    ARRAY_PUSH(checked->arena, &checked->sites, site);
    return (uint32_t)checked->sites.count - 1;
}

IrInstr *call_site(Instrumenter *instrumenter, IrBuilder *builder, Site site, IrType type,
                   size_t operand_count, IrInstr *const *operands)
{
    Arena *arena = builder->function->arena;
    IrFunction *callee = ir_function_create(arena, "site", builder->function->pointer_int);
    callee->id = add_site(instrumenter, site);
    callee->return_type = type;
    for (size_t i = 0; i < operand_count; i++) {
        ARRAY_PUSH(arena, &callee->parameters, operands[i]->type);
    }
    return ir_call(builder, callee, operands);
}

void call_site_if(Instrumenter *instrumenter, IrBuilder *builder, IrInstr *condition, Site site,
                  IrInstr *operand)
{
    IrBuilder inside = ir_builder_in(builder, ir_if(builder, condition), IR_THEN);
    call_site(instrumenter, &inside, site, IR_VOID, operand != NULL, &operand);
}

// Variables

static bool *find_used_variables(const IrFunction *function)
{
    bool *is_used = ARENA_ARRAY(function->arena, bool, function->variables.count);
    uint32_t *uses = ir_count_uses(function->arena, function);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        // Promotion leaves a variable's constant offsets behind, unused.
        if (instr->op == IR_OFFSET && uses[instr->id] == 0) {
            uses[instr->operands[0]->id]--;
        }
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ADDRESS && uses[instr->id] > 0) {
            is_used[instr->variable->id] = true;
        }
    }
    return is_used;
}

// A constant's bytes, with the addresses in them.
static const uint8_t *keep_contents(const Instrumenter *instrumenter, const IrVariable *variable)
{
    uint8_t *bytes = arena_copy(instrumenter->checked->arena, variable->contents, variable->size);
    for (size_t i = 0; i < variable->relocations.count; i++) {
        const IrRelocation *relocation = &variable->relocations.items[i];
        uint64_t address = relocation->target->offset + (uint64_t)relocation->addend;
        memcpy(bytes + relocation->offset, &address,
               ir_type_size(instrumenter->function, IR_POINTER));
    }
    return bytes;
}

// Spreads the variables out, so that an access past one does not land in the next. Each `id`
// becomes an object's number.
static void place_variables(Instrumenter *instrumenter)
{
    CheckedKernel *checked = instrumenter->checked;
    const IrVariableList *variables = &instrumenter->function->variables;
    const bool *is_used = find_used_variables(instrumenter->function);
    uint64_t gap = FIRST_ARGUMENT_ADDRESS / 2 / (variables->count + 1);
    uint64_t end = 0;
    for (size_t i = 0; i < variables->count; i++) {
        IrVariable *variable = variables->items[i];
        if (instrumenter->kernel->variables_size && ir_is_program_scope(variable)) {
            variable->offset += FIRST_ARGUMENT_ADDRESS;
            variable->contents = NULL; // the runtime has put them in their buffer
            continue;
        }
        variable->offset = (uint32_t)align_up(end + gap, MAX(variable->alignment, 128));
        end = (uint64_t)variable->offset + variable->size;
        if (end > FIRST_ARGUMENT_ADDRESS) {
            arena_fail(checked->arena, "its variables are too large to emulate");
        }
    }
    for (size_t i = 0; i < variables->count; i++) {
        IrVariable *variable = variables->items[i];
        if (is_used[i] || variable->contents) {
            IrVariable *kept = arena_copy(checked->arena, variable, sizeof *variable);
            kept->name = arena_copy_string(checked->arena, variable->name);
            kept->contents = variable->contents ? keep_contents(instrumenter, variable) : NULL;
            variable->id =
                (uint32_t)(instrumenter->kernel->arguments.count + checked->variables.count);
            ARRAY_PUSH(checked->arena, &checked->variables, kept);
        }
    }
}

// Accesses

static int object_of(const Instrumenter *instrumenter, const IrInstr *origin)
{
    const IrKernel *kernel = instrumenter->kernel;
    if (origin && origin->op == IR_ADDRESS) {
        return (int)origin->variable->id;
    }
    const IrArgument *argument = origin && origin->op == IR_ARGUMENT
                                     ? ir_argument_at(kernel, origin->argument_offset)
                                     : NULL;
    if (!argument || argument->kind == IR_ARGUMENT_VALUE) {
        return UNKNOWN_OBJECT;
    }
    return (int)(argument - kernel->arguments.items);
}

// The access that the front end last began to cut into scalars.
typedef struct VectorAccess {
    uint32_t site;
    const IrInstr *first;
} VectorAccess;

static bool extends_vector(const Site *head, const IrInstr *first, const IrInstr *access)
{
    int64_t start = 0;
    int64_t offset = 0;
    return first && first->op == access->op && first->location.line == access->location.line &&
           head->span < WIDEST_ACCESS &&
           split_address(first->operands[0], &start) ==
               split_address(access->operands[0], &offset) &&
           offset == start + head->span;
}

static AccessClass class_of(const Instrumenter *instrumenter, const IrInstr *access)
{
    if (access->op == IR_ATOMIC || (access->op == IR_LOAD && access->is_volatile)) {
        return ACCESS_ATOMIC;
    }
    return instrumenter->is_in_copy ? ACCESS_COPY : ACCESS_PLAIN;
}

static Site describe_access(Instrumenter *instrumenter, const IrInstr *access,
                            const IrInstr *origin, VectorAccess *vector)
{
    Site site = {
        .location = access->location,
        .atomic = access->atomic,
        .object = object_of(instrumenter, origin),
        .space = access->space,
        .size = ir_type_size(instrumenter->function, ir_access_type(access)),
        .alignment = MAX(access->alignment, 1),
        .access_class = class_of(instrumenter, access),
    };
    Site *head = &instrumenter->checked->sites.items[vector->site];
    if (extends_vector(head, vector->first, access)) {
        head->span += site.size;
    } else {
        site.span = site.size;
        *vector = (VectorAccess){(uint32_t)instrumenter->checked->sites.count, access};
    }
    return site;
}

static IrInstr *wide_address(IrBuilder *builder, IrInstr *pointer)
{
    IrInstr *address = ir_reinterpret(builder, builder->function->pointer_int, pointer);
    return ir_resize(builder, IR_I64, address, false);
}

static void replace_access(Instrumenter *instrumenter, IrInstr *access, Site site)
{
    IrBuilder builder = builder_before(instrumenter, access);
    IrInstr *operands[3] = {wide_address(&builder, access->operands[0])};
    site.kind = SITE_LOAD;
    if (access->op == IR_STORE) {
        site.kind = SITE_STORE;
        operands[1] = access->operands[1];
        operands[2] = ir_int(&builder, IR_I32, 0);
    } else if (access->op == IR_ATOMIC) {
        site.kind = SITE_ATOMIC;
        operands[1] = access->operands[1];
        operands[2] = access->operands[access->operand_count - 1];
    }
    builder.location = access->location;
    ir_replace(access, call_site(instrumenter, &builder, site, access->type,
                                 site.kind == SITE_LOAD ? 1 : 3, operands));
}

static bool is_division(const IrInstr *instr)
{
    return instr->op == IR_SDIV || instr->op == IR_UDIV || instr->op == IR_SREM ||
           instr->op == IR_UREM;
}

static void add_checks(Instrumenter *instrumenter)
{
    IrFunction *function = instrumenter->function;
    IrInstr **origins = analyze_origins(function->arena, function);
    place_variables(instrumenter);
    VectorAccess vector = {0};
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        IrBuilder builder = builder_before(instrumenter, instr);
        Site site = {.location = instr->location};
        if (ir_is_access(instr)) {
            const IrInstr *origin = origins[instr->operands[0]->id];
            replace_access(instrumenter, instr,
                           describe_access(instrumenter, instr, origin, &vector));
        } else if (instr->op == IR_ADDRESS) {
            ir_replace(instr, ir_constant(function, IR_POINTER, instr->variable->offset));
        } else if (instr->op == IR_SPACE_OF) {
            site.kind = SITE_SPACE;
            IrInstr *address = wide_address(&builder, instr->operands[0]);
            ir_replace(instr, call_site(instrumenter, &builder, site, IR_I32, 1, &address));
        } else if (instr->op == IR_BARRIER || instr->op == IR_SUB_GROUP_BARRIER ||
                   instr->op == IR_FENCE) {
            instrument_barrier(instrumenter, instr);
        } else if (instr->op == IR_CHECK) {
            instrument_check(instrumenter, instr);
        } else if (is_division(instr)) {
            site.kind = SITE_ZERO_DIVISOR;
            call_site_if(instrumenter, &builder,
                         ir_binary_int(&builder, IR_EQ, instr->operands[1], 0), site, NULL);
        }
    }
    ir_resolve_all(function);
    function->variables.count = 0;
}

static const InterpreterProgram *translate(CheckedKernel *checked, IrFunction *function)
{
    InterpreterOptions options = {.spans_rows = true, .whole_groups = true};
    memcpy(options.local_size, checked->local_size, sizeof options.local_size);
    return interpreter_translate(checked->arena, function, &options);
}

void checked_kernel_build(CheckedKernel *checked, const DeviceKernel *kernel,
                          const CheckOptions *options)
{
    bool flushes = !options->keeps_float_denormals || kernel->options->denorms_are_zero;
    Variant variant = {
        .target.traits = 1U << IR_TRAIT_CHECKED | 1U << IR_TRAIT_RELAXED_ATOMICS |
                         1U << IR_TRAIT_FP64 | (options->host_has_fma ? 1U << IR_TRAIT_FMA : 0) |
                         (flushes ? 0 : 1U << IR_TRAIT_DENORMALS),
        .options.unoptimized = true,
    };
    // The parts of a non-uniform range share race cells, so their sites must be numbered alike.
    if (!kernel->module->allows_non_uniform_groups) {
        memcpy(variant.launch.local_size, checked->local_size, sizeof variant.launch.local_size);
    }
    variant.target.sub_group_size = (uint8_t)kernel->sub_group_size;
    checked->sub_group_size = ir_sub_group_size(kernel->kernel, MAX(kernel->sub_group_size, 1));
    Arena *scratch = arena_create_scratch(checked->arena);
    IrFunction *function = prepare_kernel(scratch, kernel->kernel, &variant);
    Instrumenter instrumenter = {
        .checked = checked, .kernel = kernel->kernel, .function = function};
    add_site(&instrumenter, (Site){.name = ""});

    promote_with_unset_values(&instrumenter);
    pass_infer_spaces(function, kernel->kernel);
    ir_renumber(function);
    add_checks(&instrumenter);
    add_shadows(&instrumenter);
    if (flushes) {
        flush_denormals(&instrumenter);
    }
    ir_renumber(function);
    pass_take_turns(function, &variant, checked->sub_group_size);
    check_after_pass(function, "adding checks");
    optimize_function(function, &variant);
    if (options->counts_work) {
        add_work_counts(&instrumenter);
        ir_renumber(function);
    }
    checked->program = translate(checked, function);
    arena_destroy(scratch);
}
