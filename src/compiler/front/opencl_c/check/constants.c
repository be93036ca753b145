// Folds each node whose operands are constants as it is built, so a constant expression is one
// EXPR_CONSTANT and nothing walks a tree to evaluate it. The IR's evaluator does the arithmetic.
#include "compiler/front/opencl_c/arithmetic.h"
#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/half.h"
#include "compiler/ir/evaluate.h"

typedef uint64_t Lanes[VECTOR_WIDTH_LIMIT];

static uint64_t lane_mask(const Type *type)
{
    const Type *lane = type_lane(type);
    return lane->kind == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * lane->size);
}

static Expr *from_lanes(Checker *checker, Location location, const Type *type, const Lanes lanes)
{
    Expr *expr = check_node(checker, EXPR_CONSTANT, type, location, NULL, NULL);
    if (type->kind == TYPE_VECTOR) {
        expr->lanes = arena_copy(checker->arena, lanes, type->length * sizeof lanes[0]);
    } else {
        expr->bits = lanes[0];
    }
    return expr;
}

Expr *check_constant(Checker *checker, Location location, const Type *type, uint64_t bits)
{
    Lanes lanes;
    lanes[0] = bits & lane_mask(type);
    for (unsigned i = 1; i < type_width(type); i++) {
        lanes[i] = lanes[0];
    }
    return from_lanes(checker, location, type, lanes);
}

int64_t constant_as_int64(const Expr *constant)
{
    if (type_is_signed(constant->type)) {
        return ir_sign_extend(type_part(constant->type, 0), constant->bits);
    }
    return (int64_t)constant->bits;
}

bool constant_is_null_pointer(const Expr *expr)
{
    const Type *type = expr->type;
    bool is_void_pointer = type->kind == TYPE_POINTER && type->element->kind == TYPE_VOID &&
                           type_space_includes(type->element->qualifiers.space, IR_PRIVATE);
    return expr->kind == EXPR_CONSTANT && (type_is_integer(type) || is_void_pointer) &&
           expr->bits == 0;
}

bool check_integer_constant(Checker *checker, Expr *expr, const char *what, int64_t *value)
{
    expr = check_value(checker, expr);
    if (expr->kind == EXPR_CONSTANT && type_is_integer(expr->type)) {
        *value = constant_as_int64(expr);
        return true;
    }
    if (!expr_failed(expr)) {
        check_error(checker, expr->location, "%s must be an integer constant", what);
    }
    *value = 0;
    return false;
}

bool constant_address(const Expr *pointer, ConstantAddress *address)
{
    if (pointer->is_lvalue) {
        return false;
    }
    uint64_t offset = 0;
    for (const Expr *expr = pointer;; expr = expr->left) {
        switch (expr->kind) {
        case EXPR_CONSTANT:
            *address = (ConstantAddress){NULL, (int64_t)(offset + expr->bits)};
            return type_is_integer(expr->type) || expr->type->kind == TYPE_POINTER;
        case EXPR_VARIABLE:
            *address = (ConstantAddress){expr->symbol, (int64_t)offset};
            return type_is_static(expr->symbol->type);
        case EXPR_MEMBER:
            offset += expr->offset;
            break;
        case EXPR_ELEMENT:
        case EXPR_OFFSET:
            if (expr->right->kind != EXPR_CONSTANT) {
                return false;
            }
            offset += (uint64_t)constant_as_int64(expr->right);
            break;
        case EXPR_CONVERT:
            if (expr->type->kind != TYPE_POINTER) {
                return false;
            }
            break;
        case EXPR_ADDRESS:
        case EXPR_DEREFERENCE:
            break;
        default:
            return false;
        }
        // Only these go on to a place. For the others, a place would have to be read.
        bool takes_place =
            expr->kind == EXPR_ADDRESS || expr->kind == EXPR_MEMBER || expr->kind == EXPR_ELEMENT;
        if (expr->left->is_lvalue != takes_place) {
            return false;
        }
    }
}

static uint64_t evaluate(IrOp op, IrType type, IrType operand_type, uint64_t a, uint64_t b)
{
    uint64_t result = 0;
    ir_evaluate(op, type, operand_type, (const uint64_t[]){a, b, 0}, &result);
    return result;
}

static uint64_t convert_lane(uint64_t bits, const Type *from, const Type *to)
{
    if (from->kind == to->kind) {
        return bits;
    }
    const Type *wide = type_basic(TYPE_DOUBLE);
    if (from->kind == TYPE_HALF) {
        return convert_lane(ir_float_bits(IR_F64, half_value(bits)), wide, to);
    }
    if (to->kind == TYPE_HALF) {
        return half_bits(ir_float_value(IR_F64, convert_lane(bits, from, wide)));
    }
    IrType source = from->kind == TYPE_BOOL ? IR_I8 : type_part(from, 0);
    IrType target = type_part(to, 0);
    if (to->kind == TYPE_BOOL) {
        return type_is_float(from) ? evaluate(IR_FNE, IR_BOOL, source, bits, 0) : bits != 0;
    }
    if (source == target || source == IR_POINTER || target == IR_POINTER) {
        return bits;
    }
    return evaluate(arithmetic_conversion(from, to), target, source, bits, 0);
}

static bool fold_convert(const Expr *expr, Lanes lanes)
{
    const Expr *operand = expr->left;
    if (expr->type->kind == TYPE_VOID || (expr->type->kind == TYPE_POINTER && operand->bits != 0)) {
        return false;
    }
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        lanes[i] =
            convert_lane(expr_lane(operand, i), type_lane(operand->type), type_lane(expr->type));
    }
    return true;
}

static bool fold_reinterpret(const Expr *expr, Lanes lanes)
{
    uint8_t bytes[sizeof(Lanes)] = {0};
    unsigned from_size = type_lane(expr->left->type)->size;
    for (unsigned i = 0; i < from_size * type_width(expr->left->type); i++) {
        bytes[i] = (uint8_t)(expr_lane(expr->left, i / from_size) >> (8 * (i % from_size)));
    }
    unsigned to_size = type_lane(expr->type)->size;
    for (unsigned i = 0; i < to_size * type_width(expr->type); i++) {
        lanes[i / to_size] |= (uint64_t)bytes[i] << (8 * (i % to_size));
    }
    return expr->type->kind != TYPE_POINTER;
}

static bool fold_negate(const Expr *expr, Lanes lanes)
{
    IrType type = type_part(expr->type, 0);
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        uint64_t bits = expr_lane(expr->left, i);
        lanes[i] = type_is_float(type_lane(expr->type)) ? bits ^ (lane_mask(expr->type) / 2 + 1)
                                                        : evaluate(IR_SUB, type, type, 0, bits);
    }
    return true;
}

static bool fold_binary(const Expr *expr, Lanes lanes)
{
    const Type *lane = type_lane(expr->left->type);
    const Type *working = lane->kind == TYPE_HALF ? type_basic(TYPE_FLOAT) : lane;
    IrType type = type_part(working, 0);
    Operation operation = arithmetic_operation(expr->op, lane);
    bool is_test = arithmetic_is_comparison(expr->op);
    bool divides = type_is_integer(lane) && (expr->op == '/' || expr->op == '%');
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        uint64_t a = expr_lane(operation.swaps_operands ? expr->right : expr->left, i);
        uint64_t b = expr_lane(operation.swaps_operands ? expr->left : expr->right, i);
        if (divides && b == 0) {
            return false;
        }
        uint64_t result = evaluate(operation.op, is_test ? IR_BOOL : type, type,
                                   convert_lane(a, lane, working), convert_lane(b, lane, working));
        if (is_test) {
            lanes[i] = result ? lane_mask(expr->type) : 0;
        } else {
            lanes[i] = convert_lane(result, working, lane);
        }
    }
    return true;
}

static bool fold_select(const Expr *expr, Lanes lanes)
{
    if (expr->otherwise->kind != EXPR_CONSTANT) {
        return false;
    }
    for (unsigned i = 0; i < expr->type->length; i++) {
        bool is_set = expr->left->lanes[i] > lane_mask(expr->left->type) / 2;
        lanes[i] = (is_set ? expr->right : expr->otherwise)->lanes[i];
    }
    return true;
}

static bool fold_swizzle(const Expr *expr, Lanes lanes)
{
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        unsigned component = expr->components[i];
        lanes[i] = component < expr->left->type->length ? expr->left->lanes[component] : 0;
    }
    return true;
}

static bool fold_vector(const Expr *expr, Lanes lanes)
{
    const ExprList *parts = &expr->call->arguments;
    unsigned count = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i]->kind != EXPR_CONSTANT) {
            return false;
        }
        for (unsigned lane = 0; lane < type_width(parts->items[i]->type); lane++) {
            lanes[count++] = expr_lane(parts->items[i], lane);
        }
    }
    return true;
}

static bool fold_lanes(const Expr *expr, Lanes lanes)
{
    switch (expr->kind) {
    case EXPR_CONVERT:
        return fold_convert(expr, lanes);
    case EXPR_REINTERPRET:
        return fold_reinterpret(expr, lanes);
    case EXPR_NEGATE:
        return fold_negate(expr, lanes);
    case EXPR_BINARY:
        return fold_binary(expr, lanes);
    case EXPR_SELECT:
        return fold_select(expr, lanes);
    case EXPR_SWIZZLE:
        return fold_swizzle(expr, lanes);
    case EXPR_VECTOR:
        return fold_vector(expr, lanes);
    default:
        return false;
    }
}

Expr *check_fold(Checker *checker, Expr *expr)
{
    if ((expr->left && expr->left->kind != EXPR_CONSTANT) ||
        (expr->right && expr->right->kind != EXPR_CONSTANT)) {
        return expr;
    }
    Lanes lanes = {0};
    return fold_lanes(expr, lanes) ? from_lanes(checker, expr->location, expr->type, lanes) : expr;
}
