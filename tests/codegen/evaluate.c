#include "evaluate.h"

#include <string.h>

#include "compiler/ir/evaluate.h"

typedef struct Lanes {
    uint64_t bits[VIR_LANE_LIMIT];
} Lanes;

typedef struct Evaluator {
    const VirFunction *function;
    const uint64_t *parameters;
    Lanes *values;   // by id
    Lanes *incoming; // what each phi is about to become
} Evaluator;

// A scalar operand has the same value in each lane.
static uint64_t operand(const Evaluator *evaluator, const VirInstr *instr, uint32_t index,
                        unsigned lane)
{
    const VirInstr *value = instr->operands[index];
    lane = value->lanes > 1 ? lane : 0;
    return vir_is_constant(value) ? vir_element(value, lane)
                                  : evaluator->values[value->id].bits[lane];
}

// Memory

static void *at(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static uint64_t load(uint64_t address, unsigned size)
{
    uint64_t bits = 0;
    memcpy(&bits, at(address), size);
    return bits;
}

static uint64_t displaced(const Evaluator *evaluator, const VirInstr *instr, unsigned lane)
{
    IrType type = instr->operands[1]->type;
    uint64_t bits = operand(evaluator, instr, 1, lane);
    return operand(evaluator, instr, 0, lane) +
           (type == IR_POINTER ? bits : (uint64_t)ir_sign_extend(type, bits));
}

static uint64_t load_lane(const Evaluator *evaluator, const VirInstr *instr, unsigned lane)
{
    unsigned size = vir_type_size(evaluator->function, instr->type);
    if (instr->op != IR_LOAD && !operand(evaluator, instr, instr->operand_count - 1, lane)) {
        return 0;
    }
    return load(instr->op == VIR_GATHER ? displaced(evaluator, instr, lane)
                                        : operand(evaluator, instr, 0, 0) + lane * size,
                size);
}

static void store(const Evaluator *evaluator, const VirInstr *instr)
{
    unsigned size = vir_type_size(evaluator->function, instr->operands[1]->type);
    for (unsigned lane = 0; lane < instr->operands[1]->lanes; lane++) {
        uint64_t bits = operand(evaluator, instr, 1, lane);
        if (instr->op == IR_STORE || operand(evaluator, instr, 2, lane)) {
            memcpy(at(operand(evaluator, instr, 0, 0) + lane * size), &bits, size);
        }
    }
}

static uint64_t update(const Evaluator *evaluator, const VirInstr *instr)
{
    unsigned size = vir_type_size(evaluator->function, instr->type);
    uint64_t address = operand(evaluator, instr, 0, 0);
    uint64_t operands[] = {operand(evaluator, instr, 1, 0),
                           operand(evaluator, instr, instr->operand_count - 1, 0)};
    uint64_t old = load(address, size);
    uint64_t bits = ir_evaluate_atomic(instr->fields.atomic, instr->type, old, operands);
    memcpy(at(address), &bits, size);
    return old;
}

// Values

static uint64_t ask_mask(const Evaluator *evaluator, const VirInstr *instr)
{
    unsigned lanes = instr->operands[0]->lanes;
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        bits |= operand(evaluator, instr, 0, lane) << lane;
    }
    if (instr->op == VIR_MASK_BITS) {
        return bits;
    }
    return instr->op == VIR_ANY ? bits != 0 : bits == UINT64_MAX >> (64 - lanes);
}

static uint64_t compute(const Evaluator *evaluator, const VirInstr *instr, unsigned lane)
{
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = operand(evaluator, instr, i, lane);
    }
    if (instr->op == IR_LIBM) {
        return ir_float_bits(IR_F64,
                             ir_call_libm(instr->fields.libm, ir_float_value(IR_F64, operands[0]),
                                          ir_float_value(IR_F64, operands[1])));
    }
    uint64_t result = 0;
    if (!ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, &result)) {
        arena_fail(evaluator->function->arena, "cannot evaluate '%s'", vir_op_name(instr->op));
    }
    return result;
}

// A lane of the operands, taken end to end.
static uint64_t lane_among(const Evaluator *evaluator, const VirInstr *instr, uint64_t place)
{
    unsigned lanes = instr->operands[0]->lanes;
    return operand(evaluator, instr, (uint32_t)(place / lanes), (unsigned)(place % lanes));
}

static uint64_t lane_of(const Evaluator *evaluator, const VirInstr *instr, unsigned lane)
{
    switch (instr->op) {
    case IR_PARAMETER:
        return evaluator->parameters[instr->fields.parameter];
    case VIR_CONSTANT_DATA:
        return (uintptr_t)evaluator->function->data.bytes;
    case VIR_STACK:
        return (uintptr_t)arena_alloc(evaluator->function->arena, instr->fields.stack_size);
    case VIR_SPLAT:
    case IR_POINTER_TO_INT:
    case IR_INT_TO_POINTER:
        return operand(evaluator, instr, 0, lane);
    case VIR_SLICE:
    case VIR_JOIN:
        return lane_among(evaluator, instr, instr->fields.first_lane + lane);
    case VIR_EXTRACT:
    case VIR_PERMUTE:
    case VIR_SHUFFLE:
        return lane_among(evaluator, instr,
                          operand(evaluator, instr, instr->operand_count - 1, lane));
    case VIR_ANY:
    case VIR_ALL:
    case VIR_MASK_BITS:
        return ask_mask(evaluator, instr);
    case VIR_CTZ:
        return (uint64_t)__builtin_ctzll(operand(evaluator, instr, 0, 0));
    case IR_OFFSET:
        return displaced(evaluator, instr, lane);
    case IR_LOAD:
    case VIR_MASKED_LOAD:
    case VIR_GATHER:
        return load_lane(evaluator, instr, lane);
    case IR_ATOMIC:
        return update(evaluator, instr);
    default:
        return compute(evaluator, instr, lane);
    }
}

// Blocks

static void take_edge(Evaluator *evaluator, const VirBlock *from, const VirBlock *to)
{
    uint32_t index = (uint32_t)vir_predecessor_index(to, from);
    for (const VirInstr *phi = to->first; phi->op == VIR_PHI; phi = phi->next) {
        for (unsigned lane = 0; lane < phi->lanes; lane++) {
            evaluator->incoming[phi->id].bits[lane] = operand(evaluator, phi, index, lane);
        }
    }
}

static void run_block(Evaluator *evaluator, const VirBlock *block)
{
    for (const VirInstr *instr = block->first; instr != block->last; instr = instr->next) {
        Lanes *result = &evaluator->values[instr->id];
        if (instr->op == VIR_PHI) {
            *result = evaluator->incoming[instr->id];
        } else if (instr->op == IR_STORE || instr->op == VIR_MASKED_STORE) {
            store(evaluator, instr);
        } else if (instr->op != IR_FENCE) {
            for (unsigned lane = 0; lane < instr->lanes; lane++) {
                result->bits[lane] = lane_of(evaluator, instr, lane);
            }
        }
    }
}

void evaluate_function(const VirFunction *function, const uint64_t *parameters)
{
    Evaluator evaluator = {function, parameters,
                           ARENA_ARRAY(function->arena, Lanes, function->id_count),
                           ARENA_ARRAY(function->arena, Lanes, function->id_count)};
    const VirBlock *block = function->blocks.items[0];
    for (run_block(&evaluator, block); block->successor_count > 0; run_block(&evaluator, block)) {
        bool takes_second = block->successor_count == 2 && !operand(&evaluator, block->last, 0, 0);
        take_edge(&evaluator, block, block->successors[takes_second]);
        block = block->successors[takes_second];
    }
}
