#include "compiler/simd/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    NAME_LIMIT = 200000, // LLVM cannot be interrupted, and needs seconds for so many
};

static const char *const type_names[IR_TYPE_COUNT] = {
    [IR_VOID] = "void", [IR_BOOL] = "i1",    [IR_I8] = "i8",
    [IR_I16] = "i16",   [IR_I32] = "i32",    [IR_I64] = "i64",
    [IR_F32] = "float", [IR_F64] = "double", [IR_POINTER] = "ptr",
};

Writer writer_create(Arena *arena, IrType pointer_int)
{
    return (Writer){
        .arena = arena,
        .pointer_int = pointer_int,
        .body = {.arena = arena},
        .slots = {.arena = arena},
        .declarations = {.arena = arena},
    };
}

const char *ll_type(Writer *writer, IrType type, unsigned lanes)
{
    if (lanes == 1) {
        return type_names[type];
    }
    return text_format(writer->arena, "<%u x %s>", lanes, type_names[type]);
}

static const char *type_of(Writer *writer, Value value)
{
    return ll_type(writer, value.type, value.lanes);
}

const char *ll_typed(Writer *writer, Value value)
{
    assert(value.name);
    if (value.lanes == 1) {
        return text_format(writer->arena, "%s %s", type_names[value.type], value.name);
    }
    return text_format(writer->arena, "<%u x %s> %s", value.lanes, type_names[value.type],
                       value.name);
}

unsigned ll_size(const Writer *writer, IrType type)
{
    return ir_type_bits(type == IR_POINTER ? writer->pointer_int : type) / 8;
}

static Value new_value(Writer *writer, IrType type, unsigned lanes)
{
    if (writer->name_count >= NAME_LIMIT) {
        arena_fail(writer->arena, "its code would have more than %d instructions", NAME_LIMIT);
    }
    return (Value){type, lanes, text_format(writer->arena, "%%v%u", writer->name_count++)};
}

Value ll_value(Writer *writer, IrType type, unsigned lanes, const char *format, ...)
{
    Value value = new_value(writer, type, lanes);
    text_printf(&writer->body, "  %s = ", value.name);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&writer->body, format, arguments);
    va_end(arguments);
    text_append(&writer->body, "\n");
    return value;
}

void ll_line(Writer *writer, const char *format, ...)
{
    text_append(&writer->body, "  ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&writer->body, format, arguments);
    va_end(arguments);
    text_append(&writer->body, "\n");
}

// Constants

static void append_scalar(Writer *writer, Text *text, IrType type, uint64_t bits)
{
    switch (type) {
    case IR_BOOL:
        text_append(text, bits & 1 ? "true" : "false");
        break;
    case IR_F32: // LLVM's own notation is a double's, which would not keep a NaN's bits
        text_printf(text, "bitcast (i32 %" PRIu32 " to float)", (uint32_t)bits);
        break;
    case IR_F64:
        text_printf(text, "0x%016" PRIX64, bits);
        break;
    case IR_POINTER:
        text_printf(text, "inttoptr (%s %" PRId64 " to ptr)", type_names[writer->pointer_int],
                    ir_sign_extend(writer->pointer_int, bits));
        break;
    default:
        text_printf(text, "%" PRId64, ir_sign_extend(type, bits & ir_type_mask(type)));
    }
}

Value ll_series(Writer *writer, IrType type, unsigned lanes, uint64_t first, uint64_t step)
{
    Text text = {.arena = writer->arena};
    if (lanes == 1) {
        append_scalar(writer, &text, type, first);
    } else if (first == 0 && step == 0) {
        text_append(&text, "zeroinitializer");
    } else {
        for (unsigned lane = 0; lane < lanes; lane++) {
            text_printf(&text, "%s%s ", lane == 0 ? "<" : ", ", type_names[type]);
            append_scalar(writer, &text, type, first + lane * step);
        }
        text_append(&text, ">");
    }
    return (Value){type, lanes, text_string(&text)};
}

Value ll_constant(Writer *writer, IrType type, unsigned lanes, uint64_t bits)
{
    return ll_series(writer, type, lanes, bits, 0);
}

Value ll_like(Writer *writer, Value model, uint64_t bits)
{
    return ll_constant(writer, model.type, model.lanes, bits);
}

Value ll_float_like(Writer *writer, Value model, double number)
{
    uint64_t bits = 0;
    float single = (float)number;
    if (model.type == IR_F32) {
        memcpy(&bits, &single, sizeof single);
    } else {
        memcpy(&bits, &number, sizeof number);
    }
    return ll_like(writer, model, bits);
}

// Arithmetic

Value ll_binary(Writer *writer, const char *op, Value a, Value b)
{
    return ll_value(writer, a.type, a.lanes, "%s %s, %s", op, ll_typed(writer, a), b.name);
}

Value ll_binary_int(Writer *writer, const char *op, Value a, uint64_t b)
{
    return ll_binary(writer, op, a, ll_like(writer, a, b));
}

Value ll_not(Writer *writer, Value a)
{
    return ll_binary_int(writer, "xor", a, UINT64_MAX);
}

Value ll_compare(Writer *writer, const char *op, Value a, Value b)
{
    Value result = ll_binary(writer, op, a, b);
    result.type = IR_BOOL;
    return result;
}

Value ll_select(Writer *writer, Value condition, Value a, Value b)
{
    return ll_value(writer, a.type, a.lanes, "select %s, %s, %s", ll_typed(writer, condition),
                    ll_typed(writer, a), ll_typed(writer, b));
}

Value ll_cast(Writer *writer, const char *op, Value a, IrType type)
{
    return ll_value(writer, type, a.lanes, "%s %s to %s", op, ll_typed(writer, a),
                    ll_type(writer, type, a.lanes));
}

Value ll_resize(Writer *writer, Value a, IrType type, bool is_signed)
{
    if (a.type == type) {
        return a;
    }
    const char *extension = is_signed ? "sext" : "zext";
    return ll_cast(writer, ir_type_bits(type) < ir_type_bits(a.type) ? "trunc" : extension, a,
                   type);
}

static void declare(Writer *writer, const char *result, const char *name, size_t count,
                    const Value *arguments)
{
    if (map_get_string(&writer->declared, name)) {
        return;
    }
    map_put_string(writer->arena, &writer->declared, name, writer);
    text_printf(&writer->declarations, "declare %s @%s(", result, name);
    for (size_t i = 0; i < count; i++) {
        text_printf(&writer->declarations, "%s%s", i ? ", " : "", type_of(writer, arguments[i]));
    }
    text_append(&writer->declarations, ") nounwind\n");
}

Value ll_call(Writer *writer, IrType type, unsigned lanes, const char *name, size_t count,
              const Value *arguments)
{
    const char *result = ll_type(writer, type, lanes);
    declare(writer, result, name, count, arguments);
    Text list = {.arena = writer->arena};
    for (size_t i = 0; i < count; i++) {
        text_printf(&list, "%s%s", i ? ", " : "", ll_typed(writer, arguments[i]));
    }
    if (type == IR_VOID) {
        ll_line(writer, "call void @%s(%s)", name, text_string(&list));
        return (Value){0};
    }
    return ll_value(writer, type, lanes, "call %s @%s(%s)", result, name, text_string(&list));
}

const char *ll_suffix(Writer *writer, Value value)
{
    const char *element = type_names[value.type];
    if (ir_type_is_float(value.type)) {
        element = value.type == IR_F32 ? "f32" : "f64";
    } else if (value.type == IR_POINTER) {
        element = "p0";
    }
    return value.lanes == 1 ? element : text_format(writer->arena, "v%u%s", value.lanes, element);
}

Value ll_intrinsic(Writer *writer, const char *name, size_t count, const Value *arguments)
{
    Value first = arguments[0];
    const char *full_name =
        text_format(writer->arena, "llvm.%s.%s", name, ll_suffix(writer, first));
    return ll_call(writer, first.type, first.lanes, full_name, count, arguments);
}

// Vectors

static Value poison(IrType type, unsigned lanes)
{
    return (Value){type, lanes, "poison"};
}

static Value insert(Writer *writer, Value vector, Value scalar, unsigned lane)
{
    return ll_value(writer, vector.type, vector.lanes, "insertelement %s, %s, i32 %u",
                    ll_typed(writer, vector), ll_typed(writer, scalar), lane);
}

Value ll_splat(Writer *writer, Value scalar, unsigned lanes)
{
    if (lanes == 1) {
        return scalar;
    }
    Value first = insert(writer, poison(scalar.type, lanes), scalar, 0);
    return ll_value(writer, scalar.type, lanes,
                    "shufflevector %s, %s poison, <%u x i32> zeroinitializer",
                    ll_typed(writer, first), type_of(writer, first), lanes);
}

Value ll_extract_at(Writer *writer, Value vector, Value lane)
{
    if (vector.lanes == 1) {
        return vector;
    }
    return ll_value(writer, vector.type, 1, "extractelement %s, %s", ll_typed(writer, vector),
                    ll_typed(writer, lane));
}

Value ll_extract(Writer *writer, Value vector, unsigned lane)
{
    return ll_extract_at(writer, vector, ll_constant(writer, IR_I32, 1, lane));
}

Value ll_shuffle(Writer *writer, Value a, Value b, unsigned lanes, const unsigned *picks)
{
    Text list = {.arena = writer->arena};
    for (unsigned lane = 0; lane < lanes; lane++) {
        text_printf(&list, "%si32 %u", lane ? ", " : "", picks[lane]);
    }
    return ll_value(writer, a.type, lanes, "shufflevector %s, %s, <%u x i32> <%s>",
                    ll_typed(writer, a), ll_typed(writer, b), lanes, text_string(&list));
}

static Value pick_from_two(Writer *writer, Value a, Value b, unsigned lanes, int first, int step)
{
    assert(lanes <= SHUFFLE_LIMIT);
    unsigned picks[SHUFFLE_LIMIT];
    for (unsigned lane = 0; lane < lanes; lane++) {
        picks[lane] = (unsigned)(first + (int)lane * step);
    }
    return ll_shuffle(writer, a, b, lanes, picks);
}

Value ll_pick(Writer *writer, Value a, unsigned lanes, int first, int step)
{
    if (lanes == a.lanes && first == 0 && step == 1) {
        return a;
    }
    if (lanes == 1) {
        return ll_extract(writer, a, (unsigned)first);
    }
    return pick_from_two(writer, a, poison(a.type, a.lanes), lanes, first, step);
}

Value ll_join(Writer *writer, const Value *pieces, unsigned count)
{
    if (count == 1) {
        return pieces[0];
    }
    if (pieces[0].lanes == 1) {
        Value vector = poison(pieces[0].type, count);
        for (unsigned lane = 0; lane < count; lane++) {
            vector = insert(writer, vector, pieces[lane], lane);
        }
        return vector;
    }
    Value low = ll_join(writer, pieces, count / 2);
    Value high = ll_join(writer, pieces + count / 2, count / 2);
    return pick_from_two(writer, low, high, 2 * low.lanes, 0, 1);
}

// Memory

Value ll_offset(Writer *writer, Value pointer, Value bytes)
{
    return ll_value(writer, IR_POINTER, MAX(pointer.lanes, bytes.lanes), "getelementptr i8, %s, %s",
                    ll_typed(writer, pointer), ll_typed(writer, bytes));
}

Value ll_offset_by(Writer *writer, Value pointer, int64_t bytes)
{
    if (bytes == 0) {
        return pointer;
    }
    return ll_offset(writer, pointer, ll_constant(writer, writer->pointer_int, 1, (uint64_t)bytes));
}

Value ll_load(Writer *writer, IrType type, unsigned lanes, Value pointer, unsigned alignment)
{
    return ll_value(writer, type, lanes, "load %s, ptr %s, align %u", ll_type(writer, type, lanes),
                    pointer.name, alignment);
}

void ll_store(Writer *writer, Value value, Value pointer, unsigned alignment)
{
    ll_line(writer, "store %s, ptr %s, align %u", ll_typed(writer, value), pointer.name, alignment);
}

Value ll_slot(Writer *writer, IrType type, unsigned lanes)
{
    Value slot = new_value(writer, type, lanes);
    text_printf(&writer->slots, "  %s = alloca %s\n", slot.name, type_of(writer, slot));
    return slot;
}

Value ll_slot_with(Writer *writer, Value first)
{
    Value slot = ll_slot(writer, first.type, first.lanes);
    ll_set(writer, slot, first);
    return slot;
}

Value ll_slot_address(Value slot)
{
    return (Value){IR_POINTER, 1, slot.name};
}

Value ll_get(Writer *writer, Value slot)
{
    return ll_value(writer, slot.type, slot.lanes, "load %s, ptr %s", type_of(writer, slot),
                    slot.name);
}

void ll_set(Writer *writer, Value slot, Value value)
{
    assert(slot.type == value.type && slot.lanes == value.lanes);
    ll_line(writer, "store %s, ptr %s", ll_typed(writer, value), slot.name);
}

// Control flow

Label ll_label(Writer *writer)
{
    return writer->name_count++;
}

void ll_jump(Writer *writer, Label target, Label next)
{
    text_printf(&writer->body, "  br label %%b%u\nb%u:\n", target, next);
}

void ll_begin(Writer *writer, Label label)
{
    ll_jump(writer, label, label);
}

static void branch(Writer *writer, Value condition, Label if_true, Label if_false, Label next,
                   const char *weights)
{
    text_printf(&writer->body, "  br i1 %s, label %%b%u, label %%b%u%s\nb%u:\n", condition.name,
                if_true, if_false, weights, next);
}

void ll_jump_if(Writer *writer, Value condition, Label target)
{
    Label next = ll_label(writer);
    branch(writer, condition, target, next, next, "");
}

void ll_jump_unless(Writer *writer, Value condition, Label target)
{
    Label next = ll_label(writer);
    branch(writer, condition, next, target, next, "");
}

void ll_expect(Writer *writer, Value condition, Label otherwise)
{
    Label next = ll_label(writer);
    branch(writer, condition, next, otherwise, next, ", !prof !0");
}

Counter ll_begin_counter(Writer *writer, Value first, Value end, unsigned step)
{
    Counter counter = {.slot = ll_slot_with(writer, first), .end = end, .step = step};
    counter.head = ll_label(writer);
    counter.next = ll_label(writer);
    ll_begin(writer, counter.head);
    counter.index = ll_get(writer, counter.slot);
    return counter;
}

void ll_end_counter(Writer *writer, const Counter *counter)
{
    ll_begin(writer, counter->next);
    if (counter->runs_once) {
        return;
    }
    Value following = ll_binary_int(writer, "add", counter->index, counter->step);
    ll_set(writer, counter->slot, following);
    ll_jump_if(writer, ll_compare(writer, "icmp ult", following, counter->end), counter->head);
}

void writer_finish(Writer *writer, const char *signature, Text *out)
{
    text_printf(out, "define void @%s #0 {\n", signature);
    text_append(out, text_string(&writer->slots));
    text_append(out, text_string(&writer->body));
    text_append(out, "  ret void\n}\n\n");
    text_append(out, text_string(&writer->declarations));
    text_append(out, "\nattributes #0 = { nounwind \"no-builtins\" \"no-jump-tables\"=\"true\" "
                     "\"min-legal-vector-width\"=\"512\" }\n"
                     "!0 = !{!\"branch_weights\", i32 100, i32 1}\n"
                     "!1 = !{i32 1}\n");
}
