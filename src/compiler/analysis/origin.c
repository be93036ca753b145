#include "compiler/analysis/origin.h"

enum {
    MOST_SWEEPS = 64, // a chain of pointer phis may lose one origin a sweep; then all lose it
};

bool same_origin(const IrInstr *a, const IrInstr *b)
{
    if (a->op != b->op) {
        return false;
    }
    return a->op == IR_ADDRESS ? a->variable == b->variable
                               : a->argument_offset == b->argument_offset;
}

static IrInstr *common_origin(IrInstr *a, const IrInstr *b)
{
    return a && b && same_origin(a, b) ? a : NULL;
}

static IrInstr *origin_of(IrInstr *const *origins, IrInstr *pointer)
{
    switch (pointer->op) {
    case IR_ARGUMENT:
    case IR_ADDRESS:
        return pointer;
    case IR_OFFSET:
    case IR_PHI: // until its next value is seen to differ
        return origins[pointer->operands[0]->id];
    case IR_SELECT:
        return common_origin(origins[pointer->operands[1]->id], origins[pointer->operands[2]->id]);
    case IR_RESULT: {
        IrInstr *origin = pointer->operand_count ? origins[pointer->operands[0]->id] : NULL;
        for (uint32_t i = 1; i < pointer->operand_count; i++) {
            origin = common_origin(origin, origins[pointer->operands[i]->id]);
        }
        return origin;
    }
    default:
        return NULL;
    }
}

IrInstr **analyze_origins(Arena *arena, const IrFunction *function)
{
    IrInstr **origins = ARENA_ARRAY(arena, IrInstr *, function->id_count);
    IrInstrList pointers = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->type == IR_POINTER) {
            origins[instr->id] = origin_of(origins, instr);
            ARRAY_PUSH(arena, &pointers, instr);
        }
    }
    bool changed = true;
    for (unsigned sweep = 0; changed; sweep++) {
        changed = false;
        for (size_t i = 0; i < pointers.count; i++) {
            IrInstr *pointer = pointers.items[i];
            IrInstr *origin = origin_of(origins, pointer);
            if (pointer->op == IR_PHI) {
                const IrInstr *next = origins[pointer->operands[1]->id];
                origin = sweep < MOST_SWEEPS ? common_origin(origin, next) : NULL;
            }
            if (origins[pointer->id] && !origin) {
                origins[pointer->id] = NULL;
                changed = true;
            }
        }
    }
    return origins;
}

IrInstr *split_address(IrInstr *address, int64_t *bytes)
{
    uint64_t total = 0;
    while (address->op == IR_OFFSET && ir_is_constant(address->operands[1])) {
        total += (uint64_t)ir_sign_extend(address->operands[1]->type, address->operands[1]->bits);
        address = address->operands[0];
    }
    *bytes = (int64_t)total;
    return address;
}

static bool is_buffer_space(IrSpace space)
{
    return space == IR_GLOBAL || space == IR_CONSTANT_SPACE;
}

static bool spaces_overlap(IrSpace a, IrSpace b)
{
    return a == b || a == IR_GENERIC || b == IR_GENERIC ||
           (is_buffer_space(a) && is_buffer_space(b));
}

bool may_alias(IrInstr *const *origins, const IrInstr *a, const IrInstr *b, bool distinct_buffers)
{
    if (!spaces_overlap(a->space, b->space)) {
        return false;
    }
    int64_t a_start = 0;
    int64_t b_start = 0;
    const IrInstr *a_base = split_address(a->operands[0], &a_start);
    const IrInstr *b_base = split_address(b->operands[0], &b_start);
    if (a_base == b_base) {
        uint64_t gap = (uint64_t)b_start - (uint64_t)a_start;
        return gap < ir_type_bits(ir_access_type(a)) / 8 ||
               0 - gap < ir_type_bits(ir_access_type(b)) / 8;
    }
    const IrInstr *a_origin = origins[a_base->id];
    const IrInstr *b_origin = origins[b_base->id];
    if (!a_origin || !b_origin || same_origin(a_origin, b_origin)) {
        return true;
    }
    bool are_buffers =
        a_origin->op == IR_ARGUMENT && b_origin->op == IR_ARGUMENT && a->space != IR_LOCAL;
    return are_buffers && !distinct_buffers;
}

bool may_change(IrInstr *const *origins, const IrInstr *instr, const IrInstr *access,
                bool distinct_buffers)
{
    if (instr->op == IR_STORE) {
        return may_alias(origins, instr, access, distinct_buffers);
    }
    // An atomic may take a lock, after which other work-items' stores count, as after a barrier.
    bool is_shared = access->space != IR_PRIVATE && access->space != IR_CONSTANT_SPACE;
    return instr->op == IR_CALL ||
           (is_shared && ir_has(instr, IR_WRITES) && instr->op != IR_TEXTURE_STORE);
}

static bool may_reach(const IrInstr *access, const IrInstr *origin, const IrArgument *argument)
{
    if (argument->kind == IR_ARGUMENT_VALUE || argument->kind == IR_ARGUMENT_SAMPLER) {
        return false;
    }
    if (origin) {
        return origin->op == IR_ARGUMENT && origin->argument_offset == argument->offset;
    }
    if (!ir_is_access(access)) {
        return argument->kind == IR_ARGUMENT_IMAGE;
    }
    if (argument->kind == IR_ARGUMENT_LOCAL) {
        return access->space == IR_LOCAL;
    }
    return is_buffer_space(access->space);
}

ArgumentUse *analyze_argument_uses(Arena *arena, const IrFunction *function, const IrKernel *kernel)
{
    ArgumentUse *uses = ARENA_ARRAY(arena, ArgumentUse, kernel->arguments.count);
    Arena *scratch = arena_create_scratch(arena);
    IrInstr **origins = analyze_origins(scratch, function);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        bool has_address = ir_is_access(instr) || ir_ops[instr->op].rule == IR_RULE_IMAGE;
        for (size_t i = 0; has_address && i < kernel->arguments.count; i++) {
            if (may_reach(instr, origins[instr->operands[0]->id], &kernel->arguments.items[i])) {
                uses[i].read |= ir_has(instr, IR_READS);
                uses[i].written |= ir_has(instr, IR_WRITES);
            }
        }
    }
    arena_destroy(scratch);
    return uses;
}
