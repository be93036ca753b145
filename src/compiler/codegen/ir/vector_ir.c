#include "compiler/codegen/ir/vector_ir.h"

static const struct {
    const char *name;
    int operand_count;
    VirEffect effect;
} own_ops[] = {
#define OP(enumerator, name, operands, effect) {name, operands, VIR_##effect},
#include "compiler/codegen/ir/vector_ops.def"
#undef OP
};

const char *vir_op_name(unsigned op)
{
    return op < IR_OP_COUNT ? ir_ops[op].name : own_ops[op - IR_OP_COUNT].name;
}

int vir_operand_count(unsigned op)
{
    return op < IR_OP_COUNT ? ir_ops[op].operand_count : own_ops[op - IR_OP_COUNT].operand_count;
}

VirEffect vir_effect(unsigned op)
{
    if (op >= IR_OP_COUNT) {
        return own_ops[op - IR_OP_COUNT].effect;
    }
    if (op == IR_PARAMETER || op == IR_LOAD) {
        return VIR_READS;
    }
    return ir_ops[op].properties & IR_PURE ? VIR_PURE : VIR_WRITES;
}

VirFunction *vir_function_create(Arena *arena, IrType pointer_int, uint32_t id_limit)
{
    VirFunction *function = ARENA_NEW(arena, VirFunction);
    *function = (VirFunction){
        .arena = arena, .pointer_int = pointer_int, .id_limit = id_limit, .data.alignment = 1};
    return function;
}

unsigned vir_type_size(const VirFunction *function, IrType type)
{
    return ir_type_bits(type == IR_POINTER ? function->pointer_int : type) / 8;
}

VirInstr *vir_instr_create(VirFunction *function, const VirInstr *model)
{
    if (function->id_count >= function->id_limit) {
        arena_fail(function->arena, "its code would have more than %u instructions",
                   function->id_limit);
    }
    size_t operands_size = model->operand_count * sizeof(VirInstr *);
    VirInstr *instr = arena_alloc(function->arena, sizeof *instr + operands_size);
    instr->op = model->op;
    instr->type = model->type;
    instr->lanes = model->lanes;
    instr->effect = model->effect;
    instr->id = function->id_count++;
    instr->place = function->place;
    instr->fields = model->fields;
    instr->operand_count = model->operand_count;
    instr->operands = (VirInstr **)(instr + 1);
    for (uint32_t i = 0; model->operands && i < model->operand_count; i++) {
        instr->operands[i] = model->operands[i];
    }
    return instr;
}

// Constants

VirInstr *vir_constant_of(VirFunction *function, IrType type, unsigned lanes,
                          const uint64_t *elements)
{
    uint64_t key[1 + VIR_LANE_LIMIT];
    uint64_t mask = ir_type_mask(type == IR_POINTER ? function->pointer_int : type);
    bool is_splat = true;
    key[0] = (uint64_t)lanes << 8 | type;
    for (unsigned lane = 0; lane < lanes; lane++) {
        key[1 + lane] = elements[lane] & mask;
        is_splat &= key[1 + lane] == key[1];
    }
    size_t size = (is_splat ? 1 : lanes) * sizeof(uint64_t);
    VirInstr *constant = map_get(&function->constants, key, sizeof key[0] + size);
    if (!constant) {
        VirInstr model = {.op = IR_CONSTANT, .type = type, .lanes = (uint8_t)lanes};
        constant = vir_instr_create(function, &model);
        constant->is_splat = is_splat;
        constant->elements = arena_copy(function->arena, key + 1, size);
        map_put(function->arena, &function->constants, key, sizeof key[0] + size, constant);
    }
    return constant;
}

bool vir_is_uniform_constant(const VirInstr *value, uint64_t *bits)
{
    if (!vir_is_constant(value) || !value->is_splat) {
        return false;
    }
    if (bits) {
        *bits = value->elements[0];
    }
    return true;
}

bool vir_equals(const VirInstr *value, uint64_t bits)
{
    uint64_t mask = value->type == IR_POINTER ? UINT64_MAX : ir_type_mask(value->type);
    return vir_is_uniform_constant(value, NULL) && value->elements[0] == (bits & mask);
}

VirInstr *vir_negated(const VirInstr *value)
{
    return value->op == IR_XOR && vir_equals(value->operands[1], UINT64_MAX) ? value->operands[0]
                                                                             : NULL;
}

// Editing

void vir_insert(VirBlock *block, VirInstr *before, VirInstr *instr)
{
    if (before && !instr->place) {
        instr->place = before->place;
    }
    instr->block = block;
    instr->next = before;
    instr->previous = before ? before->previous : block->last;
    *(instr->previous ? &instr->previous->next : &block->first) = instr;
    *(before ? &before->previous : &block->last) = instr;
}

void vir_remove(VirInstr *instr)
{
    *(instr->previous ? &instr->previous->next : &instr->block->first) = instr->next;
    *(instr->next ? &instr->next->previous : &instr->block->last) = instr->previous;
}

void vir_replace(VirInstr *instr, VirInstr *value)
{
    vir_remove(instr);
    instr->replacement = value;
}

static VirInstr *resolve(VirInstr *value)
{
    VirInstr *end = value;
    while (end->replacement) {
        end = end->replacement;
    }
    while (value->replacement) { // so that a long chain is followed only once
        VirInstr *next = value->replacement;
        value->replacement = end;
        value = next;
    }
    return end;
}

void vir_resolve_operands(VirInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (instr->operands[i]->replacement) {
            instr->operands[i] = resolve(instr->operands[i]);
        }
    }
}

VirInstr *vir_walk(const VirFunction *function, const VirInstr *instr)
{
    if (instr && instr->next) {
        return instr->next;
    }
    size_t following = instr ? instr->block->id + 1 : 0;
    return following < function->blocks.count ? function->blocks.items[following]->first : NULL;
}

void vir_resolve_all(VirFunction *function)
{
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        vir_resolve_operands(instr);
    }
}

uint32_t *vir_count_uses(Arena *arena, const VirFunction *function)
{
    uint32_t *uses = ARENA_ARRAY(arena, uint32_t, function->id_count);
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            uses[instr->operands[i]->id]++;
        }
    }
    return uses;
}

void vir_append_block(VirFunction *function, VirBlock *block)
{
    block->id = (uint32_t)function->blocks.count;
    ARRAY_PUSH(function->arena, &function->blocks, block);
}

void vir_add_edge(VirFunction *function, VirBlock *from, VirBlock *to)
{
    from->successors[from->successor_count++] = to;
    ARRAY_PUSH(function->arena, &to->predecessors, from);
}

size_t vir_predecessor_index(const VirBlock *block, const VirBlock *predecessor)
{
    // Flow analysis has noted it, unless the edges have changed since.
    size_t index = predecessor->places[predecessor->successors[0] != block];
    if (index < block->predecessors.count && block->predecessors.items[index] == predecessor) {
        return index;
    }
    index = 0;
    while (index < block->predecessors.count && block->predecessors.items[index] != predecessor) {
        index++;
    }
    return index;
}

VirInstrList vir_list_instrs(Arena *arena, const VirFunction *function)
{
    VirInstrList instrs = {0};
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        ARRAY_PUSH(arena, &instrs, instr);
    }
    return instrs;
}
