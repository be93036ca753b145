// Calls the built-in library. For each expression and list of types, this writes a function such as
//
//     float4 __wrapper(float4 a0, global int4 *a1) { return frexp(a0, a1); }
//
// and has the other front end compile it. So overloads, vectors and halves are resolved exactly as
// in a program of OpenCL C, and operands of wrong types are found as a call that does not compile.
#include <string.h>

#include "compiler/front/spirv/translator.h"

enum {
    MOST_ARGUMENTS = 256,
};

const char *spell_space(IrSpace space)
{
    return space == IR_GENERIC ? "__generic" : type_space_name(space);
}

static bool has_spelling(const SpirvType *type)
{
    return !is_aggregate(type) && has_values(type) && type->op != OpTypePointer &&
           !type->container && type->op != OpTypeImage && type->op != OpTypePipe &&
           !(type->op == OpTypeVector && has_lanes_of(type, OpTypeBool));
}

static const char *spell_type(Translator *translator, const SpirvType *type, bool is_signed)
{
    static const char *const accesses[] = {
        [IR_ACCESS_READ_ONLY] = "read_only",
        [IR_ACCESS_WRITE_ONLY] = "write_only",
        [IR_ACCESS_READ_WRITE] = "read_write",
    };
    if (type->op == OpTypePointer) {
        const SpirvType *pointee = pointee_of(translator, type);
        return text_format(translator->scratch, "%s %s *", spell_space(type->space),
                           has_spelling(pointee) ? signed_if(is_signed, pointee)->spelling
                                                 : "void");
    }
    if (type->op == OpTypePipe) {
        return "global __pipe *";
    }
    if (type->op == OpTypeImage) {
        return text_format(translator->scratch, "%s %s", accesses[type->c->access],
                           type->c->spelling);
    }
    if (!has_spelling(type)) {
        reject_op(translator, "it cannot take or give a '%s'",
                  type_name(translator->scratch, type->c));
    }
    return signed_if(is_signed, type)->spelling;
}

// A vector of integers is not converted implicitly, and may have the other signedness.
static const char *write_body(Translator *translator, const SpirvType *result,
                              const char *expression)
{
    Arena *arena = translator->scratch;
    if (!result) {
        return text_format(arena, "{ %s; }", expression);
    }
    const char *type = spell_type(translator, result, false);
    if (result->op == OpTypeVector && has_lanes_of(result, OpTypeInt)) {
        return text_format(arena, "{ return as_%s(%s); }", type, expression);
    }
    return result->op == OpTypePointer ? text_format(arena, "{ return (%s)%s; }", type, expression)
                                       : text_format(arena, "{ return %s; }", expression);
}

bool takes_signed(Formula formula, size_t argument)
{
    return formula.signs[MIN(argument, strlen(formula.signs) - 1)] == 's';
}

static IrFunction *find_wrapper(Translator *translator, const SpirvType *result, Formula formula,
                                const Value *arguments, size_t count)
{
    Arena *arena = translator->scratch;
    reject_unless(translator, count <= MOST_ARGUMENTS, "it has too many operands");
    Text parameters = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        text_printf(&parameters, "%s%s a%zu", i ? ", " : "",
                    spell_type(translator, arguments[i].type, takes_signed(formula, i)), i);
    }
    const char *head = text_format(arena, "%s __wrapper(%s)",
                                   result ? spell_type(translator, result, false) : "void",
                                   count ? text_string(&parameters) : "void");
    const char *body = write_body(translator, result, formula.expression);
    const char *text = text_format(arena, "%s%s", head, body);
    charge_bytes(translator, strlen(formula.expression));
    IrFunction *wrapper = map_get_string(&translator->wrappers, text);
    if (!wrapper) {
        wrapper = define_routine(translator->routines, head, body);
        map_put_string(arena, &translator->wrappers, text, wrapper);
    }
    if (!wrapper) {
        reject_op(translator, "its types do not suit '%.60s', with %s", formula.expression,
                  count ? text_string(&parameters) : "no operands");
    }
    return wrapper;
}

Value call_library(Translator *translator, const SpirvType *result, Formula formula,
                   const Value *arguments, size_t count)
{
    const SpirvType *gives = result && result->op != OpTypeVoid ? outside_type(result) : NULL;
    Value *passed = ARENA_ARRAY(translator->scratch, Value, count);
    for (size_t i = 0; i < count; i++) {
        passed[i] = change_form(translator, arguments[i], outside_type(arguments[i].type));
    }
    IrFunction *wrapper = find_wrapper(translator, gives, formula, passed, count);
    Value value = call_function(translator, wrapper, gives, passed, count);
    return value.type ? change_form(translator, value, result) : value;
}

Value call_library_by_lane(Translator *translator, const SpirvType *result, Formula formula,
                           const Value *arguments, size_t count)
{
    if (result->op != OpTypeVector) {
        return call_library(translator, result, formula, arguments, count);
    }
    Value vector = blank_value(translator, result);
    Value *lanes = ARENA_ARRAY(translator->scratch, Value, count);
    for (unsigned lane = 0; lane < vector.parts.count; lane++) {
        for (size_t i = 0; i < count; i++) {
            const SpirvType *type = arguments[i].type;
            bool is_vector = type->op == OpTypeVector;
            reject_unless(translator, !is_vector || lane_count(type) == vector.parts.count,
                          "its vectors differ in length");
            lanes[i] = is_vector
                           ? scalar_value(translator, type->element, arguments[i].parts.parts[lane])
                           : arguments[i];
        }
        vector.parts.parts[lane] =
            call_library(translator, result->element, formula, lanes, count).parts.parts[0];
    }
    return vector;
}

const char *format_call(Translator *translator, const char *function, size_t argument_count)
{
    Text call = {.arena = translator->scratch};
    text_printf(&call, "%s(", function);
    for (size_t i = 0; i < argument_count; i++) {
        text_printf(&call, "%sa%zu", i ? ", " : "", i);
    }
    text_append(&call, ")");
    return text_string(&call);
}

const Value *operands_from(Translator *translator, uint32_t first)
{
    uint32_t count = operand_count(translator);
    Value *values = ARENA_ARRAY(translator->scratch, Value, count);
    for (uint32_t i = first; i < count; i++) {
        values[i - first] = value_operand(translator, i);
    }
    return values;
}
