// Expressions. They favour the shapes that selection looks for, and numbers at the limits of
// instructions' fields. No call has two arguments that draw numbers, so that a seed gives the same
// function with every compiler.
#include <math.h>

#include "compiler/ir/evaluate.h"
#include "generator.h"

static const IrType integer_types[] = {IR_I8, IR_I16, IR_I32, IR_I32, IR_I64, IR_I64};
static const IrType float_types[] = {IR_F32, IR_F64};

// Numbers

uint64_t random_bits(Generator *generator)
{
    uint64_t bits = generator->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

unsigned below(Generator *generator, unsigned limit)
{
    return (unsigned)(random_bits(generator) % limit);
}

bool one_in(Generator *generator, unsigned odds)
{
    return below(generator, odds) == 0;
}

IrType random_type(Generator *generator)
{
    if (one_in(generator, 2)) {
        return generator->favourite;
    }
    return one_in(generator, 3) ? PICK(generator, float_types) : PICK(generator, integer_types);
}

static uint64_t random_integer(Generator *generator)
{
    uint64_t bits = random_bits(generator);
    uint64_t power = (uint64_t)1 << below(generator, 64);
    uint64_t choices[] = {
        bits,
        bits % 3,
        bits % 66,
        bits % power,
        power,
        power - 1,
        power + 1,
        power * (bits % 256),
        (bits % 4098) << 12,
        4094 + bits % 4,
        126 + bits % 4,
        INT32_MAX + bits % 2,
        UINT32_MAX,
        255,
        (power - 1) % 65536 * 0x0001000100010001,
        bits % 65536 * 0x100000001,
    };
    bits = PICK(generator, choices);
    return one_in(generator, 4) ? 0 - bits : bits;
}

uint64_t random_number(Generator *generator, IrType type)
{
    if (!ir_type_is_float(type)) {
        return random_integer(generator) & ir_type_mask(type);
    }
    double whole = (double)random_integer(generator);
    double choices[] = {whole, whole,    whole / 2, whole / 1000, 0,
                        1,     INFINITY, NAN,       0x1p-140,     0x1p64};
    double number = PICK(generator, choices);
    return ir_float_bits(type, one_in(generator, 3) ? -number : number);
}

// Instructions

static Shape shape_of(const VirInstr *value)
{
    return (Shape){value->type, value->lanes};
}

static unsigned size_of(IrType type)
{
    return ir_type_bits(type) / 8;
}

static VirInstr *add_model(Generator *generator, VirInstr model)
{
    model.effect = vir_effect(model.op);
    VirInstr *instr = vir_instr_create(generator->builder.function, &model);
    vir_insert(generator->builder.block, NULL, instr);
    return instr;
}

VirInstr *add_instr(Generator *generator, unsigned op, Shape shape, VirInstr *a, VirInstr *b,
                    VirInstr *c)
{
    VirInstr model = {.op = op, .type = shape.type, .lanes = shape.lanes};
    model.operands = (VirInstr *[]){a, b, c};
    model.operand_count = c ? 3 : b ? 2 : a != NULL;
    return add_model(generator, model);
}

static VirInstr *binary(Generator *generator, unsigned op, VirInstr *a, VirInstr *b)
{
    Shape shape = {vir_is_test(&(VirInstr){.op = op}) ? IR_BOOL : a->type, a->lanes};
    return add_instr(generator, op, shape, a, b, NULL);
}

static VirInstr *binary_int(Generator *generator, unsigned op, VirInstr *a, uint64_t b)
{
    return binary(generator, op, a, vir_like(&generator->builder, a, b));
}

static VirInstr *unary(Generator *generator, unsigned op, Shape shape, VirInstr *a)
{
    return add_instr(generator, op, shape, a, NULL, NULL);
}

static VirInstr *with_operands(Generator *generator, unsigned op, Shape shape, Shape operand_shape,
                               int depth)
{
    VirInstr *operands[3] = {0};
    for (int i = 0; i < vir_operand_count(op); i++) {
        operands[i] = random_value(generator, operand_shape, depth);
    }
    return add_instr(generator, op, shape, operands[0], operands[1], operands[2]);
}

static VirInstr *random_constant(Generator *generator, Shape shape)
{
    uint64_t elements[VIR_LANE_LIMIT];
    bool is_uniform = !one_in(generator, 4);
    for (unsigned lane = 0; lane < shape.lanes; lane++) {
        elements[lane] =
            is_uniform && lane > 0 ? elements[0] : random_number(generator, shape.type);
    }
    return vir_constant_of(generator->builder.function, shape.type, shape.lanes, elements);
}

static VirInstr *hidden(Generator *generator, uint64_t bits)
{
    return binary_int(generator, IR_XOR, generator->zero, bits);
}

static bool has_certain_bits(const VirInstr *value, int depth)
{
    bool is_certain =
        depth > 0 && (vir_moves_lanes(value) || value->op == IR_SELECT || value->op == IR_FNEG);
    for (uint32_t i = 0; is_certain && i < value->operand_count; i++) {
        is_certain = has_certain_bits(value->operands[i], depth - 1);
    }
    return is_certain || !ir_type_is_float(value->type) || vir_is_constant(value) ||
           value->op == IR_BITCAST || value->op == IR_LOAD || value->op == VIR_MASKED_LOAD ||
           value->op == IR_SINT_TO_FLOAT;
}

VirInstr *with_certain_bits(Generator *generator, VirInstr *value)
{
    if (has_certain_bits(value, 3)) {
        return value;
    }
    return add_instr(generator, IR_SELECT, shape_of(value), binary(generator, IR_FEQ, value, value),
                     value, vir_float_like(&generator->builder, value, NAN));
}

// Addresses

static VirInstr *offset_by(Generator *generator, VirInstr *pointer, uint64_t bytes)
{
    return binary(generator, IR_OFFSET, pointer,
                  vir_constant(&generator->builder, IR_I64, 1, bytes));
}

// Each lane is a multiple of `scale`, below 256.
static VirInstr *random_offsets(Generator *generator, unsigned lanes, unsigned scale)
{
    Shape shape = {one_in(generator, 2) ? IR_I32 : IR_I64, lanes};
    VirInstr *index =
        binary_int(generator, IR_AND, random_value(generator, shape, 0), 256 / scale - 1);
    if (shape.type == IR_I32 && one_in(generator, 2)) {
        index = unary(generator, one_in(generator, 2) ? IR_SEXT : IR_ZEXT, (Shape){IR_I64, lanes},
                      index);
    }
    return binary_int(generator, IR_MUL, index, scale);
}

VirInstr *random_address(Generator *generator, Window window, unsigned size, unsigned alignment)
{
    VirInstr *pointer = generator->windows[window];
    unsigned room = WINDOW_SIZE - size;
    if (room >= 256 && one_in(generator, 4)) {
        unsigned scale = 1U << below(generator, 5);
        pointer = binary(generator, IR_OFFSET, pointer,
                         random_offsets(generator, 1, MAX(scale, alignment)));
        room = one_in(generator, 2) ? 0 : room - 256;
    }
    unsigned anywhere = below(generator, room + 1);
    unsigned places[] = {0, room, anywhere, anywhere / size % 4 * size};
    uint64_t place = PICK(generator, places) / alignment * alignment;
    if (one_in(generator, 6)) {
        uint64_t displacement = random_integer(generator);
        pointer = binary(generator, IR_OFFSET, pointer, hidden(generator, place - displacement));
        place = displacement;
    }
    return offset_by(generator, pointer, place);
}

bool can_mask(const Generator *generator, Shape shape)
{
    const VectorTarget *target = generator->target;
    return shape.lanes == generator->width &&
           (size_of(shape.type) < 4 ? target->has_mask_registers : target->has_masked_access);
}

MaskedPlace random_masked_place(Generator *generator, IrType type, int depth)
{
    unsigned width = generator->width;
    unsigned inside = below(generator, width + 1);
    VirInstr *end = unary(generator, IR_TRUNC, (Shape){IR_I32, 1}, hidden(generator, inside));
    VirInstr *mask = binary(generator, IR_ULT, vir_series(&generator->builder, IR_I32, width, 0, 1),
                            unary(generator, VIR_SPLAT, (Shape){IR_I32, width}, end));
    if (!one_in(generator, 4)) {
        mask = binary(generator, IR_AND, mask, random_value(generator, shape_of(mask), depth));
    }
    return (MaskedPlace){
        offset_by(generator, generator->windows[WINDOW_HIGH], WINDOW_SIZE - inside * size_of(type)),
        mask};
}

// Loads

static VirInstr *random_load(Generator *generator, Shape shape)
{
    Window window = below(generator, WINDOW_COUNT);
    unsigned alignment = one_in(generator, 8) ? 1 : size_of(shape.type);
    VirInstr *address =
        random_address(generator, window, shape.lanes * size_of(shape.type), alignment);
    VirInstr *load = unary(generator, IR_LOAD, shape, address);
    load->fields.alignment = (uint8_t)alignment;
    return load;
}

// The lanes that are off point at an unmapped page.
static VirInstr *random_gather(Generator *generator, Shape shape, int depth)
{
    VirBuilder *builder = &generator->builder;
    VirInstr *mask = random_value(generator, (Shape){IR_BOOL, shape.lanes}, depth);
    VirInstr *offsets =
        binary_int(generator, IR_SUB, random_offsets(generator, shape.lanes, 8), 256);
    offsets = add_instr(generator, IR_SELECT, shape_of(offsets), mask, offsets,
                        vir_like(builder, offsets, 64));
    VirInstr *base = offset_by(generator, generator->windows[WINDOW_HIGH], WINDOW_SIZE);
    if (one_in(generator, 3)) {
        offsets =
            add_instr(generator, IR_OFFSET, (Shape){IR_POINTER, shape.lanes}, base, offsets, NULL);
        base = vir_constant(builder, IR_POINTER, 1, 0);
    }
    return add_instr(generator, VIR_GATHER, shape, base, offsets, mask);
}

static VirInstr *random_masked_load(Generator *generator, Shape shape, int depth)
{
    if (size_of(shape.type) >= 4 && one_in(generator, 2)) {
        return random_gather(generator, shape, depth);
    }
    MaskedPlace place = random_masked_place(generator, shape.type, depth);
    return add_instr(generator, VIR_MASKED_LOAD, shape, place.address, place.mask, NULL);
}

// Moving lanes

static VirInstr *random_places(Generator *generator, Shape shape, unsigned limit)
{
    return binary_int(generator, IR_AND, random_value(generator, shape, 0), limit - 1);
}

static VirInstr *random_extract(Generator *generator, Shape shape, int depth)
{
    VirInstr *vector = random_value(generator, (Shape){shape.type, generator->width}, depth);
    VirInstr *lane =
        one_in(generator, 4)
            ? random_places(generator, (Shape){IR_I32, 1}, vector->lanes)
            : vir_constant(&generator->builder, IR_I32, 1, below(generator, vector->lanes));
    return add_instr(generator, VIR_EXTRACT, shape, vector, lane, NULL);
}

// Its places are random, or repeat in each run of 2 or 4 lanes, or have a stride, or are a blend.
static VirInstr *random_shuffle(Generator *generator, Shape shape, int depth)
{
    unsigned counts[] = {shape.lanes, shape.lanes, generator->width,
                         2 + below(generator, VIR_LANE_LIMIT - 1)};
    Shape source = {shape.type, PICK(generator, counts)};
    VirInstr *a = random_value(generator, source, depth);
    VirInstr *b = one_in(generator, 4) ? a : random_value(generator, source, depth);
    unsigned kind = below(generator, 6);
    unsigned run = 2U << below(generator, 2);
    unsigned step = below(generator, 5);
    unsigned first = below(generator, source.lanes);
    uint64_t places[VIR_LANE_LIMIT];
    for (unsigned i = 0; i < shape.lanes; i++) {
        unsigned side = below(generator, 2) * source.lanes;
        unsigned any = below(generator, source.lanes);
        uint64_t choices[] = {side + any,
                              i < run ? side + any % run : places[i - run] + run,
                              first + i * step,
                              side + i,
                              i % 2 * source.lanes + first + i / 2,
                              i % run ? places[i - 1] + 1 : side + any / run * run};
        places[i] = choices[kind] % (2 * source.lanes);
    }
    return add_instr(generator, VIR_SHUFFLE, shape, a, b,
                     vir_constant_of(generator->builder.function, IR_I8, shape.lanes, places));
}

static VirInstr *random_slice(Generator *generator, Shape shape, int depth)
{
    unsigned lanes = shape.lanes + below(generator, VIR_LANE_LIMIT + 1 - shape.lanes);
    lanes = shape.lanes < generator->width && one_in(generator, 2) ? generator->width : lanes;
    VirInstr *slice = unary(generator, VIR_SLICE, shape,
                            random_value(generator, (Shape){shape.type, lanes}, depth));
    unsigned first = below(generator, lanes - shape.lanes + 1);
    slice->fields.first_lane = one_in(generator, 2) ? first : first / shape.lanes * shape.lanes;
    return slice;
}

static VirInstr *random_join(Generator *generator, Shape shape, int depth)
{
    unsigned count = 2 + below(generator, shape.lanes - 1);
    while (shape.lanes % count != 0) {
        count++;
    }
    Shape part = {shape.type, shape.lanes / count};
    bool has_only_loads = one_in(generator, 2);
    VirInstr *parts[VIR_LANE_LIMIT];
    for (unsigned i = 0; i < count; i++) {
        parts[i] = has_only_loads ? random_load(generator, part)
                                  : random_value(generator, part, count > 4 ? 0 : depth);
    }
    return add_model(generator, (VirInstr){.op = VIR_JOIN,
                                           .type = shape.type,
                                           .lanes = shape.lanes,
                                           .operand_count = count,
                                           .operands = parts});
}

static VirInstr *random_move(Generator *generator, Shape shape, int depth)
{
    if (shape.lanes == 1) {
        return random_extract(generator, shape, depth);
    }
    bool is_whole = shape.lanes == generator->width;
    unsigned kind = below(generator, is_whole ? 8 : 4);
    if (kind < 4) {
        return (kind < 2    ? random_shuffle
                : kind == 2 ? random_slice
                            : random_join)(generator, shape, depth);
    }
    if (kind == 4 && size_of(shape.type) == 4) {
        VirInstr *vector = random_value(generator, shape, depth);
        return binary(generator, VIR_PERMUTE, vector,
                      random_places(generator, (Shape){IR_I32, shape.lanes}, shape.lanes));
    }
    return with_operands(generator, VIR_SPLAT, shape, (Shape){shape.type, 1}, depth);
}

// Arithmetic

static VirInstr *random_widened_half(Generator *generator, unsigned lanes, int depth)
{
    Shape shape = {IR_F32, lanes};
    if (lanes > 1 && one_in(generator, 5)) {
        return unary(generator, VIR_SPLAT, shape, random_widened_half(generator, 1, depth));
    }
    return with_operands(generator, IR_HALF_TO_FLOAT, shape, (Shape){IR_I16, lanes}, depth);
}

// Mostly arithmetic on halves, as lowering leaves it. The bits of a NaN depend on the processor.
static VirInstr *random_half(Generator *generator, Shape shape, int depth)
{
    Shape wide = {IR_F32, shape.lanes};
    VirInstr *a = random_widened_half(generator, shape.lanes, depth);
    VirInstr *b = one_in(generator, 2)   ? random_widened_half(generator, shape.lanes, depth)
                  : one_in(generator, 2) ? vir_float_like(&generator->builder, a, 0.75)
                                         : random_value(generator, wide, depth);
    IrOp op = IR_FADD + below(generator, IR_FSQRT - IR_FADD + 1);
    VirInstr *exact = add_instr(generator, op, wide, a, op == IR_FSQRT ? NULL : b, NULL);
    VirInstr *half = unary(generator, IR_FLOAT_TO_HALF, shape, exact);
    VirInstr *is_nan = binary(generator, IR_FNE, exact, exact);
    return add_instr(generator, IR_SELECT, shape, is_nan, vir_like(&generator->builder, half, 1),
                     half);
}

// The bytes of one word, or scalars, or neighbours in memory; now and then one does not belong.
static void random_bytes(Generator *generator, Shape shape, int depth, VirInstr *bytes[4])
{
    unsigned kind = below(generator, 6);
    Shape words = {IR_I32, kind < 3 ? 1 : shape.lanes};
    Shape narrow = {IR_I8, words.lanes};
    VirInstr *word = random_value(generator, words, depth);
    VirInstr *address = random_address(generator, WINDOW_LOW, 8, 1);
    bool is_signed = one_in(generator, 2);
    for (unsigned i = 0; i < 4; i++) {
        unsigned place = one_in(generator, 20) ? below(generator, 4) : i;
        VirInstr *byte = NULL;
        if (kind == 0) {
            byte = vir_load(&generator->builder, IR_I8, 1, offset_by(generator, address, place), 1);
        } else if (kind == 1) {
            byte = random_value(generator, narrow, 0);
        } else {
            byte =
                unary(generator, IR_TRUNC, narrow, binary_int(generator, IR_LSHR, word, 8 * place));
        }
        byte =
            unary(generator, is_signed != one_in(generator, 30) ? IR_SEXT : IR_ZEXT, words, byte);
        bytes[i] = words.lanes == shape.lanes ? byte : unary(generator, VIR_SPLAT, shape, byte);
    }
}

static VirInstr *random_dot_product(Generator *generator, Shape shape, int depth)
{
    VirInstr *bytes[2][4];
    random_bytes(generator, shape, depth, bytes[0]);
    random_bytes(generator, shape, depth, bytes[1]);
    VirInstr *sum = one_in(generator, 2) ? random_value(generator, shape, 0) : NULL;
    for (unsigned i = 0; i < 4; i++) {
        VirInstr *product = binary(generator, IR_MUL, bytes[0][i], bytes[1][i]);
        sum = sum ? binary(generator, IR_ADD, sum, product) : product;
    }
    return sum;
}

// As in a matrix product: each factor is a splat of the next float in memory.
static VirInstr *random_weighted_sum(Generator *generator, Shape shape, int depth)
{
    VirInstr *address = random_address(generator, WINDOW_LOW, 32, 4);
    VirInstr *sum = random_value(generator, shape, depth);
    for (unsigned i = 2 + below(generator, 6); i-- > 0;) {
        VirInstr *place = offset_by(generator, address, 4 * (i + one_in(generator, 10)));
        VirInstr *weight =
            unary(generator, VIR_SPLAT, shape, vir_load(&generator->builder, IR_F32, 1, place, 4));
        sum = add_instr(generator, IR_FMA, shape, random_value(generator, shape, 0), weight, sum);
    }
    return sum;
}

// What some processors have instructions for. NULL if the shape has none.
static VirInstr *random_idiom(Generator *generator, Shape shape, int depth)
{
    bool has_halves = generator->target->has_half_conversions;
    switch (shape.type) {
    case IR_I16:
        return has_halves ? random_half(generator, shape, depth) : NULL;
    case IR_I32:
        return one_in(generator, 3) ? random_dot_product(generator, shape, 0) : NULL;
    case IR_F32:
        if (shape.lanes > 1 && one_in(generator, 2)) {
            return random_weighted_sum(generator, shape, depth);
        }
        return has_halves ? random_widened_half(generator, shape.lanes, depth) : NULL;
    default:
        return NULL;
    }
}

static VirInstr *random_conversion(Generator *generator, Shape shape, int depth)
{
    VirInstr *idiom = one_in(generator, 4) ? random_idiom(generator, shape, depth) : NULL;
    if (idiom) {
        return idiom;
    }
    IrType type =
        one_in(generator, 3) ? PICK(generator, float_types) : PICK(generator, integer_types);
    type = !ir_type_is_float(shape.type) && one_in(generator, 6) ? IR_BOOL : type;
    VirInstr *a = random_value(generator, (Shape){type, shape.lanes}, depth);
    bool is_signed = one_in(generator, 2);
    if (type == shape.type) {
        return a;
    }
    if (size_of(type) == size_of(shape.type) && one_in(generator, 2)) {
        return unary(generator, IR_BITCAST, shape, with_certain_bits(generator, a));
    }
    IrOp op = is_signed ? IR_SEXT : IR_ZEXT;
    if (ir_type_is_float(type)) {
        op = ir_type_is_float(shape.type) ? IR_FLOAT_RESIZE
             : is_signed                  ? IR_FLOAT_TO_SINT
                                          : IR_FLOAT_TO_UINT;
    } else if (ir_type_is_float(shape.type)) {
        op = is_signed ? IR_SINT_TO_FLOAT : IR_UINT_TO_FLOAT;
    } else if (size_of(type) > size_of(shape.type)) {
        op = IR_TRUNC;
    }
    return unary(generator, op, shape, a);
}

static VirInstr *random_select(Generator *generator, Shape shape, int depth)
{
    VirInstr *a = random_value(generator, shape, depth);
    VirInstr *b = one_in(generator, 5) ? vir_like(&generator->builder, a, 0)
                                       : random_value(generator, shape, depth);
    VirInstr *condition = NULL;
    if (shape.type != IR_BOOL && one_in(generator, 3)) {
        condition = binary(generator, ir_type_is_float(shape.type) ? IR_FLT : IR_SLT, a, b);
    } else {
        condition = random_value(generator,
                                 (Shape){IR_BOOL, one_in(generator, 4) ? 1 : shape.lanes}, depth);
    }
    bool is_swapped = one_in(generator, 2);
    return add_instr(generator, IR_SELECT, shape, condition, is_swapped ? b : a,
                     is_swapped ? a : b);
}

static VirInstr *random_bitwise(Generator *generator, Shape shape, int depth)
{
    static const IrOp ops[] = {IR_AND, IR_OR, IR_XOR};
    unsigned kind = below(generator, 8);
    if (kind > 3) {
        return with_operands(generator, PICK(generator, ops), shape, shape, depth);
    }
    VirInstr *a = random_value(generator, shape, depth);
    if (kind == 0 || (kind == 1 && shape.type == IR_BOOL)) {
        return binary_int(generator, IR_XOR, a, UINT64_MAX);
    }
    if (kind == 1) { // a rotation
        unsigned distance = below(generator, ir_type_bits(shape.type));
        VirInstr *high = binary_int(generator, IR_SHL, a, distance);
        return binary(generator, IR_OR, high,
                      binary_int(generator, IR_LSHR, a, ir_type_bits(shape.type) - distance));
    }
    VirInstr *b = random_value(generator, shape, 0);
    VirInstr *mask = random_value(generator, shape, 0);
    if (kind == 2) { // two ways to select bits
        return binary(generator, IR_XOR,
                      binary(generator, IR_AND, binary(generator, IR_XOR, a, b), mask), b);
    }
    a = binary(generator, IR_AND, a, mask);
    return binary(generator, IR_OR, a,
                  binary(generator, IR_AND, binary_int(generator, IR_XOR, mask, UINT64_MAX), b));
}

static VirInstr *random_integer_op(Generator *generator, Shape shape, int depth)
{
    static const IrOp favourites[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_SHL, IR_LSHR, IR_ASHR};
    if (one_in(generator, 4)) {
        return random_bitwise(generator, shape, depth);
    }
    if (shape.lanes == 1 && shape.type == IR_I32 && one_in(generator, 10)) {
        VirInstr *bits = with_operands(generator, VIR_MASK_BITS, shape,
                                       (Shape){IR_BOOL, generator->width}, depth);
        return one_in(generator, 2)
                   ? bits
                   : unary(generator, VIR_CTZ, shape, binary_int(generator, IR_OR, bits, 1U << 31));
    }
    IrOp op = one_in(generator, 2) ? PICK(generator, favourites)
                                   : IR_ADD + below(generator, IR_POPCOUNT - IR_ADD + 1);
    if (op >= IR_SHL && op <= IR_ASHR && one_in(generator, 2)) {
        VirInstr *a = random_value(generator, shape, depth);
        return binary_int(generator, op, a, below(generator, ir_type_bits(shape.type) + 2));
    }
    return with_operands(generator, op, shape, shape, depth);
}

static VirInstr *random_float_op(Generator *generator, Shape shape, int depth)
{
    static const IrOp ops[] = {IR_FADD, IR_FSUB, IR_FMUL,  IR_FMUL, IR_FDIV,   IR_FSQRT,
                               IR_FNEG, IR_FNEG, IR_FABS,  IR_FMA,  IR_FMA,    IR_FMA,
                               IR_FMIN, IR_FMAX, IR_FLOOR, IR_CEIL, IR_FTRUNC, IR_RINT};
    if (shape.type != IR_F64 || shape.lanes > 4 || !one_in(generator, 6)) {
        return with_operands(generator, PICK(generator, ops), shape, shape, depth);
    }
    IrLibm function = below(generator, IR_LIBM_COUNT);
    VirInstr *arguments[2] = {0};
    for (unsigned i = 0; i < ir_libm_functions[function].arity; i++) {
        arguments[i] = with_certain_bits(generator, random_value(generator, shape, depth));
    }
    VirInstr *call = add_instr(generator, IR_LIBM, shape, arguments[0], arguments[1], NULL);
    call->fields.libm = function;
    return call;
}

static VirInstr *random_bool(Generator *generator, Shape shape, int depth)
{
    unsigned kind = depth < 0 ? 9 : below(generator, 10);
    if (kind < 3) {
        return (kind == 0 ? random_select : random_bitwise)(generator, shape, depth);
    }
    if (kind == 3 && shape.lanes > 1) {
        return with_operands(generator, VIR_SPLAT, shape, (Shape){IR_BOOL, 1}, depth);
    }
    if (kind < 5 && shape.lanes == 1) {
        return with_operands(generator, kind == 3 ? VIR_ANY : VIR_ALL, shape,
                             (Shape){IR_BOOL, generator->width}, depth);
    }
    Shape compared = {random_type(generator), shape.lanes};
    IrOp op = ir_type_is_float(compared.type) ? IR_FEQ + below(generator, 4)
                                              : IR_EQ + below(generator, 6);
    if (one_in(generator, 4)) {
        return binary_int(generator, op, random_value(generator, compared, depth), 0);
    }
    return with_operands(generator, op, shape, compared, depth);
}

// Expressions

static VirInstr *find_old_value(Generator *generator, Shape shape)
{
    for (int attempt = 0; attempt < 12 && generator->values.count > 0; attempt++) {
        VirInstr *value = generator->values.items[below(generator, generator->values.count)];
        if (value->type == shape.type && value->lanes == shape.lanes) {
            return value;
        }
    }
    return NULL;
}

static VirInstr *new_value(Generator *generator, Shape shape, int depth)
{
    if (shape.type == IR_BOOL) {
        return random_bool(generator, shape, depth);
    }
    unsigned kind = depth < 0 ? 0 : below(generator, 16);
    bool is_computed = shape.lanes == 1 || shape.lanes == generator->width;
    if (kind < 2) {
        return kind == 1 && can_mask(generator, shape) ? random_masked_load(generator, shape, depth)
                                                       : random_load(generator, shape);
    }
    if (kind < 5 || !is_computed) {
        return random_move(generator, shape, depth);
    }
    if (kind < 9) {
        return (kind == 5 ? random_select : random_conversion)(generator, shape, depth);
    }
    return (ir_type_is_float(shape.type) ? random_float_op : random_integer_op)(generator, shape,
                                                                                depth);
}

VirInstr *random_value(Generator *generator, Shape shape, int depth)
{
    if (one_in(generator, shape.type == IR_BOOL ? 30 : 7)) {
        return random_constant(generator, shape);
    }
    VirInstr *value = depth <= 0 || one_in(generator, generator->reuse_odds)
                          ? find_old_value(generator, shape)
                          : NULL;
    if (!value) {
        value = new_value(generator, shape, depth - 1);
        if (one_in(generator, generator->reuse_odds)) {
            ARRAY_PUSH(generator->builder.arena, &generator->values, value);
        }
    }
    return value;
}
