// Memory is arrays of words or of vectors. A binding with vector accesses is declared a second
// time, as an array of vectors.
#include "compiler/shader/glsl/printer.h"

enum {
    WORD_SIZE = 4,
    LARGEST_VECTOR_SIZE = 16,
};

static const char *const atomic_functions[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = "atomicAdd",
    [IR_ATOMIC_AND] = "atomicAnd",
    [IR_ATOMIC_OR] = "atomicOr",
    [IR_ATOMIC_XOR] = "atomicXor",
    [IR_ATOMIC_SMIN] = "atomicMin",
    [IR_ATOMIC_SMAX] = "atomicMax",
    [IR_ATOMIC_UMIN] = "atomicMin",
    [IR_ATOMIC_UMAX] = "atomicMax",
    [IR_ATOMIC_EXCHANGE] = "atomicExchange",
    [IR_ATOMIC_COMPARE_EXCHANGE] = "atomicCompSwap",
    [IR_ATOMIC_LOAD] = "atomicOr",
};

static const char *element_type(Printer *printer, const ShaderArray *array, unsigned size)
{
    if (size < WORD_SIZE) {
        arena_fail(printer->arena, "GLSL ES has no arrays of %u-bit values", size * 8);
    }
    if (size > WORD_SIZE) {
        return text_format(printer->arena, "uvec%u", size / WORD_SIZE);
    }
    return array->is_signed ? "int" : "uint";
}

static const char *array_name(Printer *printer, uint32_t number, unsigned size)
{
    if (number < SHADER_BINDING_LIMIT) {
        return size == WORD_SIZE
                   ? text_format(printer->arena, "buffer%u", number)
                   : text_format(printer->arena, "buffer%u_by%u", number, size / WORD_SIZE);
    }
    uint32_t id = number - SHADER_BINDING_LIMIT;
    bool is_local = printer->shader->function->variables.items[id]->space == IR_LOCAL;
    return text_format(printer->arena, "%s%u", is_local ? "local" : "private", id);
}

static void declare_binding(Printer *printer, uint32_t binding, unsigned size)
{
    const ShaderArray *array = &printer->shader->arrays[binding];
    const char *name = array_name(printer, binding, size);
    print_line(printer, "layout(std430, binding = %u) %s%s%s%sbuffer block_%s { %s %s[]; };",
               binding, array->is_restrict ? "restrict " : "",
               array->is_coherent ? "coherent " : "", array->is_volatile ? "volatile " : "",
               array->is_readonly ? "readonly " : "", name, element_type(printer, array, size),
               name);
}

void print_array_declarations(Printer *printer)
{
    const Shader *shader = printer->shader;
    for (uint32_t binding = 0; binding < SHADER_BINDING_LIMIT; binding++) {
        for (unsigned size = 1; size <= LARGEST_VECTOR_SIZE; size *= 2) {
            if (shader->arrays[binding].element_sizes & size) {
                declare_binding(printer, binding, size);
            }
        }
    }
    for (size_t i = 0; i < shader->function->variables.count; i++) {
        const IrVariable *variable = shader->function->variables.items[i];
        uint32_t number = SHADER_BINDING_LIMIT + variable->id;
        unsigned size = MAX(shader->arrays[number].element_sizes, WORD_SIZE);
        print_line(printer, "%s%s %s[%u];", variable->space == IR_LOCAL ? "shared " : "",
                   element_type(printer, &shader->arrays[number], size),
                   array_name(printer, number, size),
                   (unsigned)divide_up(MAX(variable->size, 1), size));
    }
}

static const char *convert_if(Printer *printer, bool is_needed, const char *type, const char *value)
{
    return is_needed ? text_format(printer->arena, "%s(%s)", type, value) : value;
}

void print_access(Printer *printer, const IrInstr *access)
{
    uint32_t number = array_of_access(access);
    unsigned size = element_size_of_access(access);
    const ShaderArray *array = &printer->shader->arrays[number];
    const char *type = element_type(printer, array, size);
    bool is_vector = size > WORD_SIZE;
    bool is_signed = array->is_signed && !is_vector;
    const char *element = text_format(printer->arena, "%s[%s]", array_name(printer, number, size),
                                      glsl_value(printer, access->operands[0]->operands[1]));
    Text values = {.arena = printer->arena};
    for (uint32_t i = 1; i < access->operand_count; i++) {
        const char *value = glsl_value(printer, access->operands[i]);
        text_printf(&values, "%s%s", i > 1 ? ", " : "",
                    convert_if(printer, is_signed, type, value));
    }
    if (access->type == IR_VOID) {
        print_line(printer, "%s = %s;", element,
                   convert_if(printer, is_vector, type, text_string(&values)));
        return;
    }
    if (access->op == IR_ATOMIC) {
        element = text_format(printer->arena, "%s(%s, %s)", atomic_functions[access->atomic],
                              element, text_string(&values));
    }
    print_line(printer, "%s v%u = %s;", is_vector ? type : "uint", access->id,
               convert_if(printer, is_signed, "uint", element));
}
