// The primitives in which the built-in library is written; builtins/library.h describes them.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"
#include "compiler/ir/evaluate.h"

typedef struct Intrinsic {
    Checker *checker;
    Location location;
    const char *name;
    Call call;
} Intrinsic;

// What follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static unsigned find_name(const char *const *names, unsigned count, const char *name)
{
    unsigned index = 0;
    while (index < count && strcmp(names[index], name) != 0) {
        index++;
    }
    return index;
}

static Expr *misused(Intrinsic *intrinsic)
{
    return check_error(intrinsic->checker, intrinsic->location, "wrong arguments for '%s'",
                       intrinsic->name);
}

// Operands from `first` on are converted to `type`.
static Expr *finish(Intrinsic *intrinsic, size_t count, size_t first, const Type *type,
                    const Type *result)
{
    Checker *checker = intrinsic->checker;
    ExprList *arguments = &intrinsic->call.arguments;
    if (arguments->count != count) {
        return misused(intrinsic);
    }
    for (size_t i = first; i < count; i++) {
        arguments->items[i] = check_assignable(checker, arguments->items[i], type, "in a call");
    }
    return check_list_node(checker, EXPR_INTRINSIC, type_unqualified(checker->arena, result),
                           intrinsic->location, intrinsic->call);
}

static const Type *bytes_in(Checker *checker, IrSpace space)
{
    Qualifiers qualifiers = {.has_space = true, .space = space};
    return check_pointer_to(checker,
                            type_qualified(checker->arena, type_basic(TYPE_UCHAR), qualifiers));
}

static Expr *atomic(Intrinsic *intrinsic, const char *name)
{
    const ExprList *arguments = &intrinsic->call.arguments;
    unsigned kind = find_name(ir_atomic_names, IR_ATOMIC_COUNT, name);
    if (kind == IR_ATOMIC_COUNT || arguments->count == 0 ||
        arguments->items[0]->type->kind != TYPE_POINTER) {
        return misused(intrinsic);
    }
    intrinsic->call.op = IR_ATOMIC;
    intrinsic->call.index = kind;
    const Type *type = arguments->items[0]->type->element;
    return finish(intrinsic, kind == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2, 1, type, type);
}

static Expr *libm(Intrinsic *intrinsic, const char *name)
{
    for (unsigned i = 0; i < IR_LIBM_COUNT; i++) {
        if (strcmp(ir_libm_functions[i].name, name) == 0) {
            intrinsic->call.op = IR_LIBM;
            intrinsic->call.index = i;
            const Type *type = type_basic(TYPE_DOUBLE);
            return finish(intrinsic, ir_libm_functions[i].arity, 0, type, type);
        }
    }
    return NULL;
}

static Expr *trait(Intrinsic *intrinsic, const char *name)
{
    intrinsic->call.op = IR_TRAIT;
    intrinsic->call.index = find_name(ir_trait_names, IR_TRAIT_COUNT, name);
    if (intrinsic->call.index == IR_TRAIT_COUNT) {
        return NULL;
    }
    return finish(intrinsic, 0, 0, NULL, type_basic(TYPE_BOOL));
}

static Expr *image_query(Intrinsic *intrinsic, const char *name)
{
    intrinsic->call.op = IR_IMAGE_QUERY;
    intrinsic->call.index = find_name(ir_image_query_names, IR_QUERY_COUNT, name);
    if (intrinsic->call.index == IR_QUERY_COUNT) {
        return NULL;
    }
    return finish(intrinsic, 1, 1, NULL, type_basic(TYPE_INT));
}

static Expr *image_access(Intrinsic *intrinsic, const Type *colour)
{
    if (!colour) {
        return misused(intrinsic);
    }
    Call *call = &intrinsic->call;
    const Type *channel = type_lane(colour);
    call->index = type_is_float(channel)    ? IR_TEXEL_FLOAT
                  : type_is_signed(channel) ? IR_TEXEL_SINT
                                            : IR_TEXEL_UINT;
    size_t count = call->op == IR_IMAGE_READ ? 2 : 3;
    return finish(intrinsic, count, count, NULL,
                  call->op == IR_IMAGE_WRITE ? type_basic(TYPE_VOID) : colour);
}

static Expr *without_operands(Intrinsic *intrinsic)
{
    Checker *checker = intrinsic->checker;
    Call *call = &intrinsic->call;
    if (call->op == IR_PRINTF_BUFFER || call->op == IR_ENQUEUE_BUFFER) {
        return finish(intrinsic, 0, 0, NULL, bytes_in(checker, IR_GLOBAL));
    }
    if (call->op == IR_DIMENSIONS) {
        return finish(intrinsic, 0, 0, NULL, type_basic(TYPE_UINT));
    }
    if (call->arguments.count != 1 || call->arguments.items[0]->kind != EXPR_CONSTANT) {
        return misused(intrinsic);
    }
    call->index = (uint32_t)call->arguments.items[0]->bits;
    call->arguments.count = 0;
    if (call->op == IR_GROUP_SCRATCH) {
        return finish(intrinsic, 0, 0, NULL, bytes_in(checker, IR_LOCAL));
    }
    bool is_void = ir_ops[call->op].rule == IR_RULE_VOID;
    return finish(intrinsic, 0, 0, NULL,
                  is_void ? type_basic(TYPE_VOID) : check_size_type(checker));
}

static Expr *plain_op(Intrinsic *intrinsic, const Type *type)
{
    const IrOpInfo *info = &ir_ops[intrinsic->call.op];
    ExprList *arguments = &intrinsic->call.arguments;
    size_t count = (size_t)info->operand_count;
    if (info->rule == IR_RULE_IMAGE) {
        return image_access(intrinsic, type);
    }
    if (count == 0) {
        return without_operands(intrinsic);
    }
    if (arguments->count != count || !type_is_scalar(arguments->items[0]->type) ||
        (info->rule == IR_RULE_CONVERSION) != (type != NULL)) {
        return misused(intrinsic);
    }
    const Type *first = arguments->items[0]->type;
    if (intrinsic->call.op == IR_SPACE_OF) {
        return finish(intrinsic, count, count, NULL, type_basic(TYPE_UINT));
    }
    switch (info->rule) {
    case IR_RULE_CONVERSION:
        return finish(intrinsic, count, count, NULL, type);
    case IR_RULE_SELECT:
        arguments->items[0] = check_condition(intrinsic->checker, arguments->items[0]);
        return finish(intrinsic, count, 2, arguments->items[1]->type, arguments->items[1]->type);
    case IR_RULE_OFFSET:
        return finish(intrinsic, count, count, NULL, first);
    case IR_RULE_INTEGER_TEST:
    case IR_RULE_FLOAT_TEST:
        return finish(intrinsic, count, 1, first, type_basic(TYPE_BOOL));
    case IR_RULE_TEXTURE:
        return finish(intrinsic, count, 0, type_basic(TYPE_UINT),
                      type_basic(info->properties & IR_WRITES ? TYPE_VOID : TYPE_UINT));
    default:
        return finish(intrinsic, count, 1, first, first);
    }
}

static Expr *ir_intrinsic(Intrinsic *intrinsic, const char *name, const Type *type)
{
    if (after(name, "atomic_")) {
        return atomic(intrinsic, after(name, "atomic_"));
    }
    if (after(name, "libm_")) {
        return libm(intrinsic, after(name, "libm_"));
    }
    if (after(name, "image_query_")) {
        return image_query(intrinsic, after(name, "image_query_"));
    }
    if (after(name, "trait_")) {
        return trait(intrinsic, after(name, "trait_"));
    }
    for (unsigned op = 0; op < IR_OP_COUNT; op++) {
        if (ir_ops[op].name[0] == name[0] && strcmp(ir_ops[op].name, name) == 0) {
            intrinsic->call.op = op;
            return plain_op(intrinsic, type);
        }
    }
    return NULL;
}

// Part 0 is the pixels, and the header's words follow.
static Expr *image_part(Intrinsic *intrinsic, bool is_header)
{
    Checker *checker = intrinsic->checker;
    const ExprList *arguments = &intrinsic->call.arguments;
    if (arguments->count != 1U + is_header || arguments->items[0]->type->kind != TYPE_IMAGE ||
        (is_header && arguments->items[1]->kind != EXPR_CONSTANT)) {
        return misused(intrinsic);
    }
    const Type *type = is_header ? type_basic(TYPE_UINT) : bytes_in(checker, IR_GLOBAL);
    Expr *expr =
        check_node(checker, EXPR_PART, type, intrinsic->location, arguments->items[0], NULL);
    expr->offset = is_header ? 1 + (uint32_t)arguments->items[1]->bits : 0;
    return expr;
}

Expr *check_intrinsic(Checker *checker, Location location, const char *name, const Type *type,
                      ExprList arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = check_value(checker, arguments.items[i]);
    }
    Intrinsic intrinsic = {checker, location, name, {.arguments = arguments}};
    if (after(name, "__ir_")) {
        return ir_intrinsic(&intrinsic, after(name, "__ir_"), type);
    }
    if (strcmp(name, "__image_pixels") == 0 || strcmp(name, "__image_header") == 0) {
        return image_part(&intrinsic, strcmp(name, "__image_header") == 0);
    }
    if (strcmp(name, "__sampler_bits") == 0 && arguments.count == 1) {
        return check_convert(checker, arguments.items[0], type_basic(TYPE_UINT));
    }
    return NULL;
}
