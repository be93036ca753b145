// __builtin_memcpy, memmove and memset. A copy of a constant size becomes an assignment of arrays,
// so that copying one variable's bits to another costs nothing. The rest are loops in the library.
#include "compiler/front/opencl_c/parse/clang_builtins.h"

enum {
    LARGEST_STAGED_MOVE = 256, // bytes that a memmove reads before it writes any
};

// A pointer argument, and what its type said before any cast.
typedef struct Bytes {
    Expr *pointer; // to uchar
    uint32_t alignment;
    const Type *unit; // the scalar that the memory is most likely accessed as elsewhere
} Bytes;

Expr *builtin_pointer_as(const BuiltinCall *call, Expr *pointer, const Type *target)
{
    Checker *checker = call->checker;
    target = type_in_space(checker->arena, target, pointer->type->element->qualifiers.space);
    return check_cast(checker, call->location, check_pointer_to(checker, target), pointer);
}

static const Type *unit_of(const Type *type)
{
    const Type *lane = type_lane(type_without_arrays(type));
    if (lane->kind == TYPE_FLOAT || lane->kind == TYPE_DOUBLE) {
        return type_basic(lane->kind);
    }
    uint32_t size = type_is_record(lane) ? MIN(type_alignment(lane), sizeof(uint32_t))
                                         : MIN(lane->size, sizeof(uint64_t));
    return type_integer(size, false);
}

static Bytes keep_bytes(BuiltinCall *call, Expr *pointer)
{
    const Expr *uncast = pointer;
    while (uncast->kind == EXPR_CONVERT && uncast->left->type->kind == TYPE_POINTER) {
        uncast = uncast->left;
    }
    // A cast from an integer says nothing of where that came from.
    const Type *target =
        uncast->kind == EXPR_CONVERT ? type_basic(TYPE_UCHAR) : uncast->type->element;
    pointer = builtin_pointer_as(call, pointer, type_basic(TYPE_UCHAR));
    return (Bytes){sequence_keep(&call->steps, pointer), type_alignment(target), unit_of(target)};
}

static IrSpace space_of(const Expr *pointer)
{
    return pointer->type->element->qualifiers.space;
}

static Expr *array_at(const BuiltinCall *call, Bytes bytes, uint32_t offset, const Type *array)
{
    Checker *checker = call->checker;
    Expr *step = check_constant(checker, call->location, type_basic(TYPE_UINT), offset);
    Expr *start = check_binary(checker, call->location, '+', bytes.pointer, step);
    uint32_t alignment = offset ? 1 : bytes.alignment;
    return check_dereference(
        checker, call->location,
        builtin_pointer_as(call, start, type_aligned(checker->arena, array, alignment)));
}

static void copy_array(BuiltinCall *call, Bytes to, Bytes from, uint32_t offset, const Type *array)
{
    if (array->length > 0) {
        Expr *copy =
            check_node(call->checker, EXPR_ASSIGN, array, call->location,
                       array_at(call, to, offset, array), array_at(call, from, offset, array));
        sequence_add(&call->steps, check_node(call->checker, EXPR_CONVERT, type_basic(TYPE_VOID),
                                              call->location, copy, NULL));
    }
}

static void copy_constant_size(BuiltinCall *call, Bytes to, Bytes from, uint32_t size)
{
    Arena *arena = call->checker->arena;
    const Type *unit = type_equal(to.unit, from.unit)
                           ? to.unit
                           : type_integer(MAX(to.unit->size, from.unit->size), false);
    uint32_t rest = size % unit->size;
    copy_array(call, to, from, 0, type_array(arena, unit, size / unit->size, false));
    copy_array(call, to, from, size - rest, type_array(arena, type_basic(TYPE_UCHAR), rest, false));
}

static void move_constant_size(BuiltinCall *call, Bytes to, Bytes from, uint32_t size)
{
    const Type *type = type_array(call->checker->arena, from.unit,
                                  (uint32_t)divide_up(size, from.unit->size), false);
    Expr *stage = check_temporary(call->checker, call->location, type);
    Bytes staged = keep_bytes(call, check_value(call->checker, stage));
    copy_constant_size(call, staged, from, size);
    copy_constant_size(call, to, staged, size);
}

static Expr *size_argument(const BuiltinCall *call)
{
    return check_assignable(call->checker, call->arguments.items[2], check_size_type(call->checker),
                            "in a call");
}

static bool is_writable_pointer(const Expr *value)
{
    return value->type->kind == TYPE_POINTER && space_of(value) != IR_CONSTANT_SPACE;
}

static void call_loop(BuiltinCall *call, const char *name, Bytes to, Expr *source, Expr *size,
                      uint32_t alignment)
{
    Checker *checker = call->checker;
    Expr *are_words = check_constant(checker, call->location, type_basic(TYPE_BOOL),
                                     alignment >= sizeof(uint32_t));
    ExprList arguments = check_list(checker, (Expr *[]){to.pointer, source, size, are_words}, 4);
    sequence_add(&call->steps, parser_call_library(call->parser, call->location, name, arguments));
}

static Expr *finish(const BuiltinCall *call, Bytes to)
{
    return sequence_then(&call->steps, builtin_pointer_as(call, to.pointer, type_basic(TYPE_VOID)));
}

Expr *builtin_copy(BuiltinCall *call, bool may_overlap)
{
    Expr **arguments = call->arguments.items;
    if (!is_writable_pointer(arguments[0]) || arguments[1]->type->kind != TYPE_POINTER) {
        return builtin_misused(call, "two pointers, the first to writable memory");
    }
    Bytes to = keep_bytes(call, arguments[0]);
    Bytes from = keep_bytes(call, arguments[1]);
    Expr *size = size_argument(call);
    may_overlap &= type_spaces_overlap(space_of(to.pointer), space_of(from.pointer));
    if (size->kind != EXPR_CONSTANT ||
        size->bits > (may_overlap ? LARGEST_STAGED_MOVE : TYPE_SIZE_LIMIT)) {
        call_loop(call, may_overlap ? "__move_bytes" : "__copy_bytes", to, from.pointer, size,
                  MIN(to.alignment, from.alignment));
    } else if (may_overlap) {
        move_constant_size(call, to, from, (uint32_t)size->bits);
    } else {
        copy_constant_size(call, to, from, (uint32_t)size->bits);
    }
    return finish(call, to);
}

Expr *builtin_fill(BuiltinCall *call)
{
    Expr **arguments = call->arguments.items;
    if (!is_writable_pointer(arguments[0])) {
        return builtin_misused(call, "a pointer to writable memory");
    }
    Bytes to = keep_bytes(call, arguments[0]);
    Expr *value = check_assignable(call->checker, arguments[1], type_basic(TYPE_INT), "in a call");
    call_loop(call, "__fill_bytes", to, value, size_argument(call), to.alignment);
    return finish(call, to);
}
