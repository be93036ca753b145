// The algebra that the builder applies. The IR's passes have simplified the kernel itself, so this
// is only for what vectorising and lowering leave behind. It never folds float arithmetic, whose
// result may depend on the mode that the kernel runs in.
#include "compiler/codegen/ir/builder.h"
#include "compiler/ir/evaluate.h"

static VirInstr *fold_constants(VirBuilder *builder, const VirInstr *model)
{
    bool is_exact = !ir_type_is_float(model->type) || model->op == IR_BITCAST;
    for (uint32_t i = 0; i < model->operand_count; i++) {
        const VirInstr *operand = model->operands[i];
        is_exact &= !ir_type_is_float(operand->type) || model->op == IR_BITCAST;
        if (!vir_is_constant(operand) || operand->type == IR_POINTER ||
            operand->lanes != model->lanes) {
            return NULL;
        }
    }
    if (!is_exact || model->op >= IR_OP_COUNT || model->type == IR_POINTER) {
        return NULL;
    }
    uint64_t elements[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < model->lanes; lane++) {
        uint64_t operands[3] = {0};
        for (uint32_t i = 0; i < model->operand_count; i++) {
            operands[i] = vir_element(model->operands[i], lane);
        }
        IrType operand_type = model->operands[0]->type;
        if (!ir_evaluate(model->op, model->type, operand_type, operands, &elements[lane])) {
            return NULL;
        }
        // A test whose type is an integer gives all ones; see lower_masks.c.
        elements[lane] = vir_is_test(model) ? 0 - elements[lane] : elements[lane];
    }
    return vir_constant_of(builder->function, model->type, model->lanes, elements);
}

static bool is_op_with_constant(const VirInstr *value, unsigned op)
{
    return value->op == op && vir_is_constant(value->operands[1]);
}

// In the arithmetic of addresses, constants move outwards, where an access can absorb them.
static bool is_address_with_constant(const VirBuilder *builder, const VirInstr *value)
{
    return value->lanes == 1 && value->type == builder->function->pointer_int &&
           is_op_with_constant(value, IR_ADD);
}

static VirInstr *fold_add(VirBuilder *builder, VirInstr *a, VirInstr *b)
{
    for (int turn = 0; turn < 2 && !vir_is_constant(b); turn++) {
        VirInstr *sum = turn ? b : a;
        if (is_address_with_constant(builder, sum)) {
            VirInstr *rest = turn ? vir_binary(builder, IR_ADD, a, sum->operands[0])
                                  : vir_binary(builder, IR_ADD, sum->operands[0], b);
            return vir_binary(builder, IR_ADD, rest, sum->operands[1]);
        }
    }
    return NULL;
}

static VirInstr *fold_with_constant(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    bool is_associative = op == IR_ADD || op == IR_AND || op == IR_OR || op == IR_XOR;
    if (is_associative && is_op_with_constant(a, op)) {
        return vir_binary(builder, op, a->operands[0], vir_binary(builder, op, a->operands[1], b));
    }
    if ((op == IR_MUL || op == IR_SHL) && is_address_with_constant(builder, a)) {
        VirInstr *scaled = vir_binary(builder, op, a->operands[0], b);
        return vir_binary(builder, IR_ADD, scaled, vir_binary(builder, op, a->operands[1], b));
    }
    uint64_t bits = 0;
    uint64_t inner = 0;
    if (op == IR_SHL && a->op == IR_SHL && vir_is_uniform_constant(b, &bits) &&
        vir_is_uniform_constant(a->operands[1], &inner) &&
        (bits | inner | (bits + inner)) < ir_type_bits(a->type)) {
        return vir_binary_int(builder, IR_SHL, a->operands[0], bits + inner);
    }
    switch (op) {
    case IR_SUB:
        return vir_binary(builder, IR_ADD, a,
                          vir_binary(builder, IR_SUB, vir_like(builder, b, 0), b));
    case IR_ADD:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return vir_equals(b, 0) ? a : NULL;
    case IR_AND:
        return vir_equals(b, 0) ? b : vir_equals(b, UINT64_MAX) ? a : NULL;
    case IR_OR:
        return vir_equals(b, 0) ? a : vir_equals(b, UINT64_MAX) ? b : NULL;
    case IR_MUL:
        if (vir_is_uniform_constant(b, &bits) && is_power_of_two(bits)) {
            return vir_binary_int(builder, IR_SHL, a, floor_log2(bits));
        }
        return vir_equals(b, 0) ? b : NULL;
    case IR_SLT:
    case IR_NE:
        return vir_equals(b, 0) && a->op == IR_SEXT && a->operands[0]->type == IR_BOOL
                   ? a->operands[0]
                   : NULL;
    default:
        return NULL;
    }
}

static VirInstr *fold_binary(VirBuilder *builder, VirInstr *model)
{
    VirInstr **operands = model->operands;
    if (ir_ops[model->op].properties & IR_COMMUTES && vir_is_constant(operands[0])) {
        VirInstr *constant = operands[0];
        operands[0] = operands[1];
        operands[1] = constant;
    }
    if (vir_is_constant(operands[1])) {
        return fold_with_constant(builder, model->op, operands[0], operands[1]);
    }
    if (operands[0] == operands[1] && (model->op == IR_AND || model->op == IR_OR)) {
        return operands[0];
    }
    return model->op == IR_ADD ? fold_add(builder, operands[0], operands[1]) : NULL;
}

static VirInstr *fold_select(VirBuilder *builder, const VirInstr *model)
{
    VirInstr *condition = model->operands[0];
    if (vir_is_uniform_constant(condition, NULL) || model->operands[1] == model->operands[2]) {
        return model->operands[vir_equals(condition, 0) ? 2 : 1];
    }
    VirInstr *opposite = vir_negated(condition);
    return opposite ? vir_select(builder, opposite, model->operands[2], model->operands[1]) : NULL;
}

static VirInstr *fold_conversion(VirBuilder *builder, const VirInstr *model)
{
    VirInstr *a = model->operands[0];
    bool is_extended = a->op == IR_ZEXT || a->op == IR_SEXT;
    switch (model->op) {
    case IR_BITCAST:
        if (a->type == model->type) {
            return a;
        }
        return a->op == IR_BITCAST ? vir_bitcast(builder, model->type, a->operands[0]) : NULL;
    case IR_TRUNC:
        if (is_extended || a->op == IR_TRUNC) {
            return vir_resize(builder, a->operands[0], model->type, a->op == IR_SEXT);
        }
        return NULL;
    case IR_ZEXT:
    case IR_SEXT:
        if (a->op == model->op || a->op == IR_ZEXT) {
            return vir_convert(builder, a->op, model->type, a->operands[0]);
        }
        return NULL;
    default:
        return NULL;
    }
}

static VirInstr *fold_lanewise(VirBuilder *builder, VirInstr *model)
{
    VirInstr *constant = model->op == IR_SELECT ? NULL : fold_constants(builder, model);
    if (constant || model->op >= IR_OP_COUNT) {
        return constant;
    }
    switch (ir_ops[model->op].rule) {
    case IR_RULE_INTEGER:
    case IR_RULE_BITWISE:
    case IR_RULE_INTEGER_TEST:
        return model->operand_count == 2 ? fold_binary(builder, model) : NULL;
    case IR_RULE_SELECT:
        return fold_select(builder, model);
    case IR_RULE_CONVERSION:
        return fold_conversion(builder, model);
    case IR_RULE_OFFSET:
        return vir_equals(model->operands[1], 0) && model->operands[0]->lanes == model->lanes
                   ? model->operands[0]
                   : NULL;
    default:
        return NULL;
    }
}

// So many lanes of a vector from `first` on, if they are at hand without moving any.
static VirInstr *find_lanes(VirBuilder *builder, VirInstr *vector, unsigned first, unsigned lanes)
{
    if (lanes == vector->lanes) {
        return vector;
    }
    if (vir_is_constant(vector)) {
        return vector->is_splat ? vir_constant(builder, vector->type, lanes, vector->elements[0])
                                : vir_constant_of(builder->function, vector->type, lanes,
                                                  vector->elements + first);
    }
    if (vector->op == VIR_SPLAT) {
        return vir_splat(builder, vector->operands[0], lanes);
    }
    if (vector->op == VIR_JOIN && lanes == vector->operands[0]->lanes && first % lanes == 0) {
        return vector->operands[first / lanes];
    }
    return NULL;
}

VirInstr *vir_fold(VirBuilder *builder, VirInstr *model)
{
    if (vir_is_lanewise(model)) {
        return fold_lanewise(builder, model);
    }
    VirInstr **operands = model->operands;
    uint64_t bits = 0;
    switch (model->op) {
    case VIR_SPLAT:
        if (model->lanes == 1) {
            return operands[0];
        }
        return vir_is_uniform_constant(operands[0], &bits)
                   ? vir_constant(builder, model->type, model->lanes, bits)
                   : NULL;
    case VIR_EXTRACT:
        return vir_is_uniform_constant(operands[1], &bits)
                   ? find_lanes(builder, operands[0], (unsigned)bits, 1)
                   : NULL;
    case VIR_SLICE:
        return find_lanes(builder, operands[0], model->fields.first_lane, model->lanes);
    case VIR_ANY:
    case VIR_ALL:
        if (vir_is_uniform_constant(operands[0], &bits)) {
            return vir_constant(builder, IR_BOOL, 1, bits != 0);
        }
        if (vir_negated(operands[0])) {
            unsigned dual = model->op == VIR_ANY ? VIR_ALL : VIR_ANY;
            return vir_not(builder, vir_ask_mask(builder, dual, vir_negated(operands[0])));
        }
        return NULL;
    default:
        return NULL;
    }
}
