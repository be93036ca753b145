// Memory as arrays of words. Where neighbouring accesses to a binding can be one, the binding is
// declared a second time as an array of vectors, as far as the driver's count of blocks allows.
#include "compiler/shader/glsl/printer.h"

enum {
    DEEPEST_QUOTIENT = 5,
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

ShaderArray *use_binding(Printer *printer, uint32_t binding)
{
    ShaderArray *array = &printer->arrays[binding];
    if (!array->name) {
        array->name = text_format(printer->arena, "buffer%u", binding);
    }
    return array;
}

static ShaderArray *array_of(Printer *printer, const IrInstr *access)
{
    const IrInstr *object = place_of_access(printer->ranges, access).object;
    if (object->op == IR_ARGUMENT) {
        return use_binding(printer, object->argument_offset);
    }
    const IrVariable *variable = object->variable;
    ShaderArray *array = &printer->arrays[SHADER_BINDING_LIMIT + variable->id];
    if (!array->name) {
        array->variable = variable;
        array->name = text_format(printer->arena, "%s%u",
                                  variable->space == IR_LOCAL ? "local" : "private", variable->id);
    }
    return array;
}

// The run that one access of this size replaces. A load may fetch more than it needs.
static const Run *wide_run(const Printer *printer, const IrInstr *access, unsigned size)
{
    const Run *run = size ? printer->runs[size / 16][access->id] : NULL;
    if (!run) {
        return NULL;
    }
    unsigned covered = (unsigned)__builtin_popcount(run->covered);
    return covered == size || (access->op == IR_LOAD && covered > size / 2) ? run : NULL;
}

static void note_access(Printer *printer, const IrInstr *access)
{
    ShaderArray *array = array_of(printer, access);
    array->is_read |= access->op == IR_LOAD;
    array->is_written |= access->op != IR_LOAD || (access->is_volatile && !array->variable);
    array->is_swapped |= access->op == IR_ATOMIC && access->atomic == IR_ATOMIC_COMPARE_EXCHANGE;
    array->is_volatile |= access->is_volatile && access->op != IR_ATOMIC;
    array->is_signed |= access->op == IR_ATOMIC &&
                        (access->atomic == IR_ATOMIC_SMIN || access->atomic == IR_ATOMIC_SMAX);
    for (unsigned size = 8; size <= 16 && !array->variable; size *= 2) {
        if (wide_run(printer, access, size)) {
            array->wide_size = MAX(array->wide_size, size);
        }
    }
}

static void ration_blocks(Printer *printer)
{
    uint32_t blocks = 0;
    for (unsigned i = 0; i < SHADER_BINDING_LIMIT; i++) {
        blocks += printer->arrays[i].name != NULL;
    }
    for (unsigned i = 0; i < SHADER_BINDING_LIMIT; i++) {
        ShaderArray *array = &printer->arrays[i];
        if (!array->wide_size || !array->has_words) {
            continue;
        }
        if (blocks < printer->request->target->block_count) {
            blocks++;
        } else {
            array->wide_size = 0;
        }
    }
}

void find_arrays(Printer *printer)
{
    const IrFunction *function = printer->function;
    printer->runs[0] = analyze_runs(printer->arena, function, printer->ranges, 8);
    printer->runs[1] = analyze_runs(printer->arena, function, printer->ranges, 16);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            note_access(printer, instr);
        }
        printer->orders_memory |= ir_has(instr, IR_READS) && ir_has(instr, IR_WRITES);
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            ShaderArray *array = array_of(printer, instr);
            array->has_words |= !wide_run(printer, instr, array->wide_size);
        }
    }
    ration_blocks(printer);
}

static const char *shifted(Printer *printer, const IrInstr *value, unsigned shift)
{
    const char *name = glsl_value(printer, value);
    return shift ? text_format(printer->arena, "uint(int(%s) >> %u)", name, shift) : name;
}

static bool is_multiple(Printer *printer, const IrInstr *value, unsigned shift)
{
    return range_of(printer->ranges, value).low_zeros >= shift;
}

// A multiple of 2^shift divided by that, but for its highest `shift` bits, which is all the same to
// a driver whose indices wrap. Drivers do not cancel a shift against their own multiplication.
static const char *quotient(Printer *printer, const IrInstr *value, unsigned shift, unsigned depth)
{
    if (shift == 0 || depth == DEEPEST_QUOTIENT || value->operand_count != 2) {
        return shifted(printer, value, shift);
    }
    const IrInstr *a = value->operands[0];
    const IrInstr *b = value->operands[1];
    if (value->op == IR_SHL && ir_is_constant(b) && b->bits > shift) {
        return text_format(printer->arena, "(%s << %u)", glsl_value(printer, a),
                           (unsigned)b->bits - shift);
    }
    if (value->op == IR_SHL && ir_is_constant(b)) {
        return quotient(printer, a, shift - (unsigned)b->bits, depth + 1);
    }
    if (value->op == IR_AND && ir_is_constant(b) && b->bits == UINT32_MAX << shift) {
        return shifted(printer, a, shift);
    }
    if ((value->op == IR_ADD || value->op == IR_SUB) && is_multiple(printer, a, shift)) {
        const char *first = quotient(printer, a, shift, depth + 1);
        return text_format(printer->arena, "(%s %c %s)", first, value->op == IR_ADD ? '+' : '-',
                           quotient(printer, b, shift, depth + 1));
    }
    for (unsigned side = 0; side < 2 && value->op == IR_MUL; side++) {
        if (is_multiple(printer, value->operands[side], shift)) {
            const char *part = quotient(printer, value->operands[side], shift, depth + 1);
            return text_format(printer->arena, "(%s * %s)", part,
                               glsl_value(printer, value->operands[!side]));
        }
    }
    return shifted(printer, value, shift);
}

// The variable part of an offset, in elements. It may be negative, if the constant makes up for it.
static const char *scaled_variable(Printer *printer, const ShaderArray *array,
                                   const IrInstr *variable, unsigned shift)
{
    bool is_private = array->variable && array->variable->space == IR_PRIVATE;
    if (!is_private && has_feature(printer, SHADER_WRAPPING_INDICES)) {
        return quotient(printer, variable, shift, 0);
    }
    if (variable->op == IR_SHL && ir_is_constant(variable->operands[1]) &&
        variable->operands[1]->bits == shift) {
        Range range = range_of(printer->ranges, variable->operands[0]);
        if (range.low >= INT32_MIN >> shift && range.high <= INT32_MAX >> shift) {
            return glsl_value(printer, variable->operands[0]);
        }
    }
    return shifted(printer, variable, shift);
}

static const char *element(Printer *printer, const ShaderArray *array, const Place *place,
                           unsigned size)
{
    unsigned shift = floor_log2(size);
    int32_t whole = place->constant >> shift;
    uint32_t rest = (uint32_t)place->constant % size;
    const char *index = NULL;
    if (!place->variable) {
        // A constant outside an array is an error in GLSL, even in code that never runs.
        bool is_outside = whole < 0 || (array->variable &&
                                        (uint32_t)whole >= divide_up(array->variable->size, size));
        index = text_format(printer->arena, "%d", is_outside ? 0 : whole);
    } else {
        index = rest ? text_format(printer->arena, "uint(int(%s + %uu) >> %u)",
                                   glsl_value(printer, place->variable), rest, shift)
                     : scaled_variable(printer, array, place->variable, shift);
        index = whole ? text_format(printer->arena, "%s + %uu", index, (uint32_t)whole) : index;
    }
    return text_format(printer->arena, "%s%s[%s]", array->name, size > 4 ? "_wide" : "", index);
}

static void print_wide_access(Printer *printer, const ShaderArray *array, const Run *run,
                              const IrInstr *access)
{
    unsigned words = array->wide_size / 4;
    if (access->op == IR_LOAD) {
        if (access == run->first) {
            print_line(printer, "uvec%u w%u = %s;", words, access->id,
                       element(printer, array, &run->chunk, array->wide_size));
        }
        unsigned lane = 0;
        while (run->at[lane * 4] != access) {
            lane++;
        }
        print_line(printer, "uint v%u = w%u.%c;", access->id, run->first->id, "xyzw"[lane]);
    } else if (access == run->last) {
        Text values = {.arena = printer->arena};
        for (unsigned lane = 0; lane < words; lane++) {
            text_printf(&values, "%s%s", lane ? ", " : "",
                        glsl_value(printer, run->at[lane * 4]->operands[1]));
        }
        print_line(printer, "%s = uvec%u(%s);",
                   element(printer, array, &run->chunk, array->wide_size), words,
                   text_string(&values));
    }
}

static const char *convert_if(Printer *printer, bool is_needed, const char *type, const char *value)
{
    return is_needed ? text_format(printer->arena, "%s(%s)", type, value) : value;
}

// NVIDIA reads a `volatile` word anew for each use of the value, which breaks retry loops.
static bool is_atomic_load(const ShaderArray *array, const IrInstr *access)
{
    return access->op == IR_LOAD && !array->variable && (access->is_volatile || array->is_swapped);
}

static void print_word_access(Printer *printer, const ShaderArray *array, const IrInstr *access)
{
    Place place = place_of_access(printer->ranges, access);
    const char *word = element(printer, array, &place, 4);
    Text operands = {.arena = printer->arena};
    for (uint32_t i = 1; i < access->operand_count; i++) {
        const char *operand = glsl_value(printer, access->operands[i]);
        text_printf(&operands, "%s%s", i > 1 ? ", " : "",
                    convert_if(printer, array->is_signed, "int", operand));
    }
    if (access->op == IR_STORE) {
        print_line(printer, "%s = %s;", word, text_string(&operands));
        return;
    }
    if (access->op == IR_ATOMIC) {
        word = text_format(printer->arena, "%s(%s, %s)", atomic_functions[access->atomic], word,
                           text_string(&operands));
    } else if (is_atomic_load(array, access)) {
        word = text_format(printer->arena, "atomicOr(%s, %s)", word, array->is_signed ? "0" : "0u");
    }
    print_line(printer, "uint v%u = %s;", access->id,
               convert_if(printer, array->is_signed, "uint", word));
}

void print_access(Printer *printer, const IrInstr *access)
{
    ShaderArray *array = array_of(printer, access);
    if (access->op == IR_STORE) {
        array->has_stored = true;
    } else if (array->has_stored && !has_feature(printer, SHADER_ATOMICS_READ) &&
               (access->op == IR_ATOMIC || is_atomic_load(array, access))) {
        print_line(printer, "memoryBarrier%s();", array->variable ? "Shared" : "Buffer");
    }
    const Run *run = wide_run(printer, access, array->wide_size);
    if (run) {
        print_wide_access(printer, array, run, access);
        return;
    }
    if (access->is_volatile && access->space == IR_LOCAL && access->op != IR_ATOMIC) {
        print_line(printer, "memoryBarrierShared();"); // `shared` takes no `volatile`
    }
    print_word_access(printer, array, access);
}

static void declare_binding(const Printer *printer, Text *out, unsigned binding)
{
    const ShaderArray *array = &printer->arrays[binding];
    Text qualifiers = {.arena = printer->arena};
    if (!array->is_written || !array->wide_size || !array->has_words) {
        text_append(&qualifiers, "restrict ");
    }
    if (array->is_volatile || (array->is_written && array->is_read && printer->orders_memory)) {
        text_append(&qualifiers, "coherent ");
    } else if (!array->is_written && has_feature(printer, SHADER_READONLY_BLOCKS)) {
        text_append(&qualifiers, "readonly ");
    }
    const char *start = text_format(printer->arena, "layout(std430, binding = %u) %sbuffer",
                                    binding, text_string(&qualifiers));
    if (array->has_words) {
        text_printf(out, "%s Words%u { %s %s[]; };\n", start, binding,
                    array->is_signed ? "int" : "uint", array->name);
    }
    if (array->wide_size) {
        text_printf(out, "%s Vectors%u { uvec%u %s_wide[]; };\n", start, binding,
                    array->wide_size / 4, array->name);
    }
}

void print_array_declarations(const Printer *printer, Text *out)
{
    for (size_t i = 0; i < printer->array_count; i++) {
        const ShaderArray *array = &printer->arrays[i];
        if (array->variable) {
            text_printf(out, "%s%s %s[%u];\n", array->variable->space == IR_LOCAL ? "shared " : "",
                        array->is_signed ? "int" : "uint", array->name,
                        (unsigned)divide_up(MAX(array->variable->size, 1), 4));
        } else if (array->name) {
            declare_binding(printer, out, (unsigned)i);
        }
    }
}
