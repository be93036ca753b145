// Every value gets the set of things that it may have been made from. Arithmetic on an address
// gives an address, whatever is added to it. Sets pass through private and local memory too.
#include "compiler/analysis/kept_pointers.h"

#include "compiler/analysis/origin.h"

typedef enum Source {
    FROM_BUFFER_ADDRESS = 1 << 0,
    FROM_OTHER_ADDRESS = 1 << 1, // of a variable; it means the same in any launch, or nothing
    FROM_NUMBER = 1 << 2,        // as a pointer, it came from outside the launch
    FROM_ZERO = 1 << 3,
    FROM_ADDRESS = FROM_BUFFER_ADDRESS | FROM_OTHER_ADDRESS,
    FROM_ANYTHING = FROM_ADDRESS | FROM_NUMBER | FROM_ZERO,
} Source;

enum {
    MOST_SWEEPS = 32,
};

// What has been stored in some memory. A struct's numbers are told from its pointers by their
// types, except where words are only being copied.
typedef struct Contents {
    uint8_t pointers;
    uint8_t numbers;
} Contents;

typedef struct Tracer {
    const IrFunction *function;
    const IrKernel *kernel;
    IrInstr **origins;
    uint8_t *sources; // by id
    bool *is_stored;  // by id
    bool has_open_access[IR_SPACE_COUNT];
    Contents *contents; // by space, and then by variable
    bool has_changed;
} Tracer;

static bool is_in_buffer(const IrInstr *access)
{
    return access->space == IR_GLOBAL || access->space == IR_CONSTANT_SPACE;
}

static unsigned sources_of(const Tracer *tracer, const IrInstr *value)
{
    if (ir_is_constant(value)) {
        return value->bits == 0 ? FROM_ZERO : FROM_NUMBER;
    }
    return tracer->sources[value->id];
}

static void add_sources(Tracer *tracer, uint8_t *set, unsigned sources)
{
    tracer->has_changed |= (sources & ~*set) != 0;
    *set |= sources;
}

// NULL for a variable, and for a pointer that a device has added for its own use.
static const IrArgument *argument_of(const Tracer *tracer, const IrInstr *origin)
{
    return origin->op == IR_ARGUMENT ? ir_argument_at(tracer->kernel, origin->argument_offset)
                                     : NULL;
}

static unsigned sources_of_object(const Tracer *tracer, const IrInstr *origin)
{
    const IrKernel *kernel = tracer->kernel;
    const IrArgument *argument = argument_of(tracer, origin);
    bool is_buffer = argument && argument->kind != IR_ARGUMENT_LOCAL &&
                     argument != ir_hidden_argument(kernel, IR_HIDDEN_VARIABLES);
    return is_buffer ? FROM_BUFFER_ADDRESS : FROM_OTHER_ADDRESS;
}

static Contents *contents_of(const Tracer *tracer, const IrInstr *access)
{
    const IrInstr *origin = tracer->origins[access->operands[0]->id];
    bool is_own = !tracer->has_open_access[access->space] && origin->op == IR_ADDRESS;
    return &tracer->contents[is_own ? IR_SPACE_COUNT + origin->variable->id : access->space];
}

// Whether it reads the program's own constants, whose pointers lead only to each other.
static bool reads_table(const Tracer *tracer, const IrInstr *load)
{
    const IrInstr *origin = tracer->origins[load->operands[0]->id];
    if (origin) {
        return !argument_of(tracer, origin);
    }
    return load->space == IR_CONSTANT_SPACE &&
           !(sources_of(tracer, load->operands[0]) & (FROM_BUFFER_ADDRESS | FROM_NUMBER));
}

static unsigned sources_of_load(const Tracer *tracer, const IrInstr *load)
{
    bool is_pointer = load->type == IR_POINTER;
    if (is_in_buffer(load)) {
        return is_pointer && reads_table(tracer, load) ? FROM_OTHER_ADDRESS : FROM_NUMBER;
    }
    const Contents *contents = contents_of(tracer, load);
    bool sees_pointers = load->type == tracer->function->pointer_int || tracer->is_stored[load->id];
    return is_pointer ? contents->pointers
                      : FROM_NUMBER | contents->numbers | (sees_pointers ? contents->pointers : 0);
}

static void note_store(Tracer *tracer, const IrInstr *store)
{
    const IrInstr *value = store->operands[store->operand_count - 1];
    unsigned sources = sources_of(tracer, value);
    Contents *contents = contents_of(tracer, store);
    bool is_wide = value->type == tracer->function->pointer_int && !ir_is_constant(value);
    if (value->type == IR_POINTER || is_wide || value->op == IR_LOAD || sources & FROM_ADDRESS) {
        add_sources(tracer, &contents->pointers, sources);
    }
    if (value->type != IR_POINTER) {
        add_sources(tracer, &contents->numbers, sources);
    }
}

// The pointer that an integer is, or whose low bits it is; else NULL.
static const IrInstr *pointer_behind(const IrInstr *value)
{
    value = value->op == IR_TRUNC ? value->operands[0] : value;
    return value->op == IR_POINTER_TO_INT ? value->operands[0] : NULL;
}

// A test, a distance within one object, or a pointer's alignment.
static bool hides_address(const Tracer *tracer, const IrInstr *instr)
{
    const IrInstr *pointer = instr->operand_count == 2 ? pointer_behind(instr->operands[0]) : NULL;
    if (!pointer || instr->type == IR_BOOL) {
        return instr->type == IR_BOOL;
    }
    const IrInstr *second = instr->operands[1];
    if (instr->op == IR_SUB && pointer_behind(second)) {
        const IrInstr *a = tracer->origins[pointer->id];
        const IrInstr *b = tracer->origins[pointer_behind(second)->id];
        return a && b && same_origin(a, b);
    }
    return (instr->op == IR_AND || instr->op == IR_UREM) && ir_is_constant(second) &&
           second->bits <= IR_LARGEST_ALIGNMENT;
}

static unsigned sources_of_arithmetic(const Tracer *tracer, const IrInstr *instr)
{
    unsigned addresses = 0;
    bool may_lack_address = true;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        unsigned sources = sources_of(tracer, instr->operands[i]);
        addresses |= sources & FROM_ADDRESS;
        may_lack_address &= (sources & ~FROM_ADDRESS) != 0;
    }
    return addresses | (may_lack_address ? FROM_NUMBER : 0);
}

static unsigned sources_of_instr(const Tracer *tracer, const IrInstr *instr)
{
    if (ir_is_access(instr)) {
        return sources_of_load(tracer, instr);
    }
    if (ir_ops[instr->op].rule == IR_RULE_IMAGE) {
        return FROM_NUMBER;
    }
    if (instr->type == IR_POINTER && (instr->op == IR_ARGUMENT || instr->op == IR_ADDRESS)) {
        return sources_of_object(tracer, instr);
    }
    if (instr->op == IR_OFFSET && !ir_is_constant(instr->operands[0])) {
        return sources_of(tracer, instr->operands[0]);
    }
    if (instr->op != IR_SELECT && instr->op != IR_PHI && instr->op != IR_RESULT) {
        return hides_address(tracer, instr) ? FROM_NUMBER : sources_of_arithmetic(tracer, instr);
    }
    unsigned sources = 0;
    for (uint32_t i = instr->op == IR_SELECT; i < instr->operand_count; i++) {
        sources |= sources_of(tracer, instr->operands[i]);
    }
    return sources;
}

static void trace(Tracer *tracer)
{
    tracer->has_changed = true;
    for (unsigned sweep = 0; tracer->has_changed; sweep++) {
        tracer->has_changed = false;
        for (const IrInstr *instr = tracer->function->body.first; instr; instr = ir_walk(instr)) {
            if (ir_is_access(instr) && ir_has(instr, IR_WRITES) && !is_in_buffer(instr)) {
                note_store(tracer, instr);
            }
            if (instr->type != IR_VOID) {
                add_sources(tracer, &tracer->sources[instr->id],
                            sweep < MOST_SWEEPS ? sources_of_instr(tracer, instr) : FROM_ANYTHING);
            }
        }
    }
}

static KeptPointers find_accesses(const Tracer *tracer)
{
    KeptPointers kept = {0};
    for (const IrInstr *instr = tracer->function->body.first; instr; instr = ir_walk(instr)) {
        if (!ir_is_access(instr) || !is_in_buffer(instr)) {
            continue;
        }
        const IrInstr *pointer = instr->operands[0];
        if (!kept.follows && !tracer->origins[pointer->id] &&
            sources_of(tracer, pointer) & FROM_NUMBER) {
            kept.follows = instr;
        }
        if (!kept.keeps && instr->operand_count > 1 &&
            sources_of(tracer, instr->operands[instr->operand_count - 1]) & FROM_BUFFER_ADDRESS) {
            kept.keeps = instr;
        }
    }
    return kept;
}

bool mixes_pointers_with_data(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_POINTER_TO_INT || instr->op == IR_INT_TO_POINTER ||
            (ir_is_access(instr) && ir_access_type(instr) == IR_POINTER)) {
            return true;
        }
    }
    return false;
}

KeptPointers find_kept_pointers(const IrFunction *function, const IrKernel *kernel)
{
    if (!mixes_pointers_with_data(function)) {
        return (KeptPointers){0};
    }
    Arena *scratch = arena_create_scratch(function->arena);
    Tracer tracer = {
        .function = function,
        .kernel = kernel,
        .origins = analyze_origins(scratch, function),
        .sources = ARENA_ARRAY(scratch, uint8_t, function->id_count),
        .is_stored = ARENA_ARRAY(scratch, bool, function->id_count),
        .contents = ARENA_ARRAY(scratch, Contents, IR_SPACE_COUNT + function->variables.count),
    };
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            tracer.has_open_access[instr->space] |= !tracer.origins[instr->operands[0]->id];
        }
        if (instr->op == IR_STORE) {
            tracer.is_stored[instr->operands[1]->id] = true;
        }
    }
    trace(&tracer);
    KeptPointers kept = find_accesses(&tracer);
    arena_destroy(scratch);
    return kept;
}
