// Folds each node whose operands are constants as it is built, so a constant expression is one
// EXPR_CONSTANT and nothing walks a tree to evaluate it. The IR's evaluator does the arithmetic.
#include <math.h>

#include "compiler/front/opencl_c/arithmetic.h"
#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/half.h"
#include "compiler/ir/evaluate.h"

typedef uint64_t Lanes[VECTOR_WIDTH_LIMIT];

static uint64_t lane_mask(const Type *type)
{
    return type->kind == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * type_part_size(type));
}

static Expr *from_lanes(Checker *checker, Location location, const Type *type, const Lanes lanes)
{
    Expr *expr = check_node(checker, EXPR_CONSTANT, type, location, NULL, NULL);
    if (type->kind == TYPE_VECTOR) {
        expr->lanes = arena_copy(checker->arena, lanes, type->length * sizeof lanes[0]);
    } else {
        expr->bits = lanes[0];
        expr->high_bits = type_is_int128(type) ? lanes[1] : 0;
    }
    return expr;
}

Expr *check_constant(Checker *checker, Location location, const Type *type, uint64_t bits)
{
    Lanes lanes;
    lanes[0] = bits & lane_mask(type);
    lanes[1] = 0;
    for (unsigned i = 1; i < type_width(type); i++) {
        lanes[i] = lanes[0];
    }
    return from_lanes(checker, location, type, lanes);
}

Expr *check_integer(Checker *checker, Location location, const Type *type, Int128 value)
{
    Expr *constant = check_constant(checker, location, type, value.low);
    constant->high_bits = type_is_int128(type) ? value.high : 0;
    return constant;
}

Expr *check_shorten_constant(Checker *checker, Expr *value)
{
    if (value->kind != EXPR_CONSTANT || !type_is_int128(value->type)) {
        return value;
    }
    Int128 bits = constant_as_int128(value);
    bool is_signed = type_is_signed(value->type) && int128_equal(bits, int128_wrap(bits, 64, true));
    return is_signed || bits.high == 0
               ? check_convert(checker, value, type_integer(sizeof(int64_t), is_signed))
               : value;
}

Int128 constant_as_int128(const Expr *constant)
{
    return int128_wrap((Int128){constant->bits, constant->high_bits}, 8 * constant->type->size,
                       type_is_signed(constant->type));
}

int64_t constant_as_int64(const Expr *constant)
{
    return (int64_t)constant_as_int128(constant).low;
}

bool constant_is_null_pointer(const Expr *expr)
{
    const Type *type = expr->type;
    bool is_void_pointer = type->kind == TYPE_POINTER && type->element->kind == TYPE_VOID &&
                           type_space_includes(type->element->qualifiers.space, IR_PRIVATE);
    return expr->kind == EXPR_CONSTANT && (type_is_integer(type) || is_void_pointer) &&
           (expr->bits | expr->high_bits) == 0;
}

Expr *check_integer_constant(Checker *checker, Expr *expr, const char *what)
{
    expr = check_value(checker, expr);
    if (expr_failed(expr) || (expr->kind == EXPR_CONSTANT && type_is_integer(expr->type))) {
        return expr;
    }
    return check_error(checker, expr->location, "%s must be an integer constant", what);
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

const char *constant_string(const Expr *pointer)
{
    ConstantAddress address;
    bool is_known = pointer->type->kind == TYPE_POINTER && constant_address(pointer, &address) &&
                    address.base && address.offset == 0;
    return is_known ? address.base->bytes : NULL;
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

// Only the leading 64 bits matter, if the lowest of them also says whether any others are set.
static uint64_t int128_to_float(Int128 value, bool is_signed, const Type *to)
{
    bool is_negative = is_signed && int128_is_negative(value);
    Int128 size = is_negative ? int128_negate(value) : value;
    unsigned dropped = MAX(int128_bit_length(size), 64) - 64;
    Int128 leading = int128_shift_right(size, dropped, false);
    leading.low |= !int128_equal(int128_shift_left(leading, dropped), size);
    const Type *wide = type_basic(TYPE_DOUBLE);
    double rounded = ir_float_value(
        IR_F64, convert_lane(convert_lane(leading.low, type_basic(TYPE_ULONG), to), to, wide));
    return convert_lane(
        ir_float_bits(IR_F64, ldexp(is_negative ? -rounded : rounded, (int)dropped)), wide, to);
}

// It saturates, and NaN gives 0, as for the narrower types.
static Int128 int128_from_float(double value, bool is_signed)
{
    if (isnan(value) || (value < 0 && !is_signed)) {
        return (Int128){0};
    }
    double size = fabs(value);
    if (size >= ldexp(1, 128 - is_signed)) {
        Int128 largest = {UINT64_MAX, UINT64_MAX >> is_signed};
        return int128_add(largest, int128_from_unsigned(value < 0));
    }
    Int128 whole = {(uint64_t)fmod(size, 0x1p64), (uint64_t)(size * 0x1p-64)};
    return value < 0 ? int128_negate(whole) : whole;
}

static void set_int128(Lanes lanes, Int128 value)
{
    lanes[0] = value.low;
    lanes[1] = value.high;
}

static Int128 convert_to_int128(const Expr *constant, bool is_signed)
{
    if (!type_is_float(constant->type)) {
        return constant_as_int128(constant);
    }
    uint64_t bits = convert_lane(constant->bits, constant->type, type_basic(TYPE_DOUBLE));
    return int128_from_float(ir_float_value(IR_F64, bits), is_signed);
}

static uint64_t convert_from_int128(const Expr *constant, const Type *to)
{
    Int128 value = constant_as_int128(constant);
    if (type_is_float(to)) {
        return int128_to_float(value, type_is_signed(constant->type), to);
    }
    return to->kind == TYPE_BOOL ? !int128_is_zero(value) : value.low & lane_mask(to);
}

static bool fold_convert(const Expr *expr, Lanes lanes)
{
    const Expr *operand = expr->left;
    if (expr->type->kind == TYPE_VOID || (expr->type->kind == TYPE_POINTER && operand->bits != 0)) {
        return false;
    }
    if (type_is_int128(expr->type)) {
        set_int128(lanes, convert_to_int128(operand, type_is_signed(expr->type)));
        return true;
    }
    const Type *to = type_lane(expr->type);
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        lanes[i] = type_is_int128(operand->type)
                       ? convert_from_int128(operand, to)
                       : convert_lane(expr_lane(operand, i), type_lane(operand->type), to);
    }
    return true;
}

void constant_write(const Expr *constant, uint8_t *bytes)
{
    uint32_t size = type_part_size(constant->type);
    for (uint32_t i = 0; i < size * type_part_count(constant->type); i++) {
        bytes[i] = (uint8_t)(expr_part(constant, i / size) >> (8 * (i % size)));
    }
}

static bool fold_reinterpret(const Expr *expr, Lanes lanes)
{
    uint8_t bytes[sizeof(Lanes)] = {0};
    constant_write(expr->left, bytes);
    unsigned to_size = type_part_size(expr->type);
    for (unsigned i = 0; i < to_size * type_part_count(expr->type); i++) {
        lanes[i / to_size] |= (uint64_t)bytes[i] << (8 * (i % to_size));
    }
    return expr->type->kind != TYPE_POINTER;
}

static bool fold_negate(const Expr *expr, Lanes lanes)
{
    if (type_is_int128(expr->type)) {
        set_int128(lanes, int128_negate(constant_as_int128(expr->left)));
        return true;
    }
    IrType type = type_part(expr->type, 0);
    for (unsigned i = 0; i < type_width(expr->type); i++) {
        uint64_t bits = expr_lane(expr->left, i);
        lanes[i] = type_is_float(type_lane(expr->type)) ? bits ^ (lane_mask(expr->type) / 2 + 1)
                                                        : evaluate(IR_SUB, type, type, 0, bits);
    }
    return true;
}

static bool fold_int128_binary(const Expr *expr, Lanes lanes)
{
    Int128 right = constant_as_int128(expr->right);
    if ((expr->op == '/' || expr->op == '%') && int128_is_zero(right)) {
        return false;
    }
    set_int128(lanes, arithmetic_on_int128(expr->op, type_is_signed(expr->left->type),
                                           constant_as_int128(expr->left), right));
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
        return type_is_int128(expr->left->type) ? fold_int128_binary(expr, lanes)
                                                : fold_binary(expr, lanes);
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
