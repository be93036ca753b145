// The stores to an object cannot race if they all store one constant, or if each item has a share
// of the object to itself. Every offset must then be the same sum of ids times strides, plus a rest
// that is smaller than the least stride, and the strides must nest as those of an array's axes do.
#include "compiler/shader/store_races.h"

#include <string.h>

#include "compiler/analysis/loops.h"
#include "compiler/analysis/origin.h"
#include "compiler/analysis/range.h"
#include "compiler/shader/accesses.h"

enum {
    DEEPEST_SUM = 8,
    FIXED_TERM_LIMIT = 6,
    LARGEST_SCALE = 1 << 24,
};

// A constant, times a value that all items agree on if `factor` is not NULL.
typedef struct Stride {
    int64_t scale;
    const IrInstr *factor;
} Stride;

// The part of an offset that says whose share it lies in. It can be compared as bytes.
typedef struct Share {
    Stride strides[3]; // of the ids
    struct {
        const IrInstr *value;
        Stride stride;
    } fixed_terms[FIXED_TERM_LIMIT];
} Share;

typedef struct Offset {
    Share share;
    unsigned fixed_count;
    int64_t low; // of the rest
    int64_t high;
    Stride loop_step; // what a loop adds to the offset in each iteration
} Offset;

typedef struct Object {
    const IrInstr *origin; // NULL for all those that are open
    IrSpace space;
    const IrInstr *first_store;
    bool has_small_store;
    bool stores_one_constant;
    bool is_shared_out;
    Offset offset; // that of the first store, with the rests of all
} Object;

typedef struct Finder {
    const LaunchFacts *launch;
    RangeAnalysis *ranges;
    bool *is_fixed; // by id: the value is the same throughout the launch
    IrOp id;        // that tells apart the items which can reach the store at hand
    ARRAY(Object) objects;
} Finder;

static bool is_fixed(const Finder *finder, const IrInstr *value)
{
    return ir_is_constant(value) || finder->is_fixed[value->id];
}

static bool depends_on_launch_only(const Finder *finder, const IrInstr *instr)
{
    bool holds = ir_has(instr, IR_PURE) && instr->op != IR_GLOBAL_ID && instr->op != IR_LOCAL_ID &&
                 instr->op != IR_GROUP_ID;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        holds &= is_fixed(finder, instr->operands[i]);
    }
    return holds;
}

// The stride times a fixed value. The scale is 0 if a Stride cannot hold that.
static Stride multiply(Stride stride, const IrInstr *value)
{
    if (!ir_is_constant(value)) {
        return (Stride){stride.factor ? 0 : stride.scale, value};
    }
    int64_t scale = stride.scale * ir_sign_extend(IR_I32, value->bits);
    return (Stride){scale > -LARGEST_SCALE && scale < LARGEST_SCALE ? scale : 0, stride.factor};
}

static bool add_leaf(const Finder *finder, Offset *offset, const IrInstr *value, Stride stride)
{
    if (value->op == finder->id) {
        bool is_first = offset->share.strides[value->dimension].scale == 0;
        offset->share.strides[value->dimension] = stride;
        return is_first;
    }
    if (is_fixed(finder, value) && (stride.factor || !ir_is_constant(value))) {
        if (offset->fixed_count == FIXED_TERM_LIMIT) {
            return false;
        }
        offset->share.fixed_terms[offset->fixed_count].value = value;
        offset->share.fixed_terms[offset->fixed_count++].stride = stride;
        return true;
    }
    Range range = range_of(finder->ranges, value);
    offset->low += MIN(range.low * stride.scale, range.high * stride.scale);
    offset->high += MAX(range.low * stride.scale, range.high * stride.scale);
    return !stride.factor && offset->high - offset->low < LARGEST_SCALE;
}

// Adds value times stride to the offset. Returns false if the sum has no such form.
static bool add_term(const Finder *finder, Offset *offset, const IrInstr *value, Stride stride,
                     unsigned depth)
{
    if (stride.scale == 0 || depth == DEEPEST_SUM) {
        return false;
    }
    if (value->operand_count != 2 || is_fixed(finder, value)) {
        return add_leaf(finder, offset, value, stride);
    }
    const IrInstr *a = value->operands[0];
    const IrInstr *b = value->operands[1];
    if (value->op == IR_ADD || value->op == IR_SUB) {
        Stride second = {value->op == IR_ADD ? stride.scale : -stride.scale, stride.factor};
        return add_term(finder, offset, a, stride, depth + 1) &&
               add_term(finder, offset, b, second, depth + 1);
    }
    if (value->op == IR_MUL && (is_fixed(finder, a) || is_fixed(finder, b))) {
        return is_fixed(finder, b) ? add_term(finder, offset, a, multiply(stride, b), depth + 1)
                                   : add_term(finder, offset, b, multiply(stride, a), depth + 1);
    }
    if (value->op == IR_SHL && ir_is_constant(b)) {
        IrInstr power = {.op = IR_CONSTANT, .type = IR_I32, .bits = 1U << (b->bits & 31)};
        return add_term(finder, offset, a, multiply(stride, &power), depth + 1);
    }
    Induction induction = induction_of(value);
    if (induction.phi && induction.op == IR_ADD && !is_fixed(finder, induction.start) &&
        is_fixed(finder, induction.step) && offset->loop_step.scale == 0) {
        offset->loop_step = multiply(stride, induction.step);
        return offset->loop_step.scale != 0 &&
               add_term(finder, offset, induction.start, stride, depth + 1);
    }
    return add_leaf(finder, offset, value, stride);
}

static bool find_offset(const Finder *finder, const IrInstr *store, unsigned size, Offset *offset)
{
    *offset = (Offset){.high = size - 1};
    const IrInstr *address = store->operands[0];
    for (; address->op == IR_OFFSET; address = address->operands[0]) {
        const IrInstr *bytes = address->operands[1];
        if (bytes->type != IR_I32 || !add_term(finder, offset, bytes, (Stride){1, NULL}, 0)) {
            return false;
        }
    }
    return address->op == IR_ARGUMENT || address->op == IR_ADDRESS;
}

// Whether the global id along x is below `width` when the condition has this outcome.
static bool bounds_x(const IrInstr *condition, bool outcome, Stride width, unsigned depth)
{
    if (depth == DEEPEST_SUM || condition->operand_count != 2) {
        return false;
    }
    const IrInstr *a = condition->operands[0];
    const IrInstr *b = condition->operands[1];
    if (condition->op == (outcome ? IR_AND : IR_OR)) {
        return bounds_x(a, outcome, width, depth + 1) || bounds_x(b, outcome, width, depth + 1);
    }
    IrOp op = condition->op;
    const IrInstr *id = outcome ? a : b;
    const IrInstr *bound = outcome ? b : a;
    return (outcome ? op == IR_SLT || op == IR_ULT : op == IR_SLE || op == IR_ULE) &&
           id->op == IR_GLOBAL_ID && id->dimension == 0 &&
           (width.factor ? bound == width.factor
                         : ir_is_constant(bound) && bound->bits <= (uint64_t)width.scale);
}

static bool is_range_width(const IrInstr *value)
{
    return value && value->op == IR_GLOBAL_SIZE && value->dimension == 0;
}

// Whether the items of one row end before the next row starts.
static bool rows_are_apart(const IrInstr *store, Stride x, Stride y)
{
    Stride width = {y.scale / x.scale, y.factor};
    bool holds = is_range_width(width.factor);
    for (const IrInstr *at = store; at->parent->owner && !holds; at = at->parent->owner) {
        const IrInstr *owner = at->parent->owner;
        holds = owner->op == IR_IF &&
                bounds_x(owner->operands[0], at->parent == &owner->blocks[IR_THEN], width, 0);
    }
    return width.scale > 0 && holds;
}

// A loop may step over the whole range, as in `i += get_global_size(0)`.
static bool shares_out_buffer(const Finder *finder, const IrInstr *store, const Offset *offset)
{
    Stride x = offset->share.strides[0];
    Stride y = offset->share.strides[1];
    Stride step = offset->loop_step;
    if (x.factor || x.scale <= offset->high - offset->low) {
        return false;
    }
    if (finder->launch->dimensions == 1) {
        return step.scale == 0 || (is_range_width(step.factor) && step.scale % x.scale == 0);
    }
    return finder->launch->dimensions == 2 && step.scale == 0 && rows_are_apart(store, x, y);
}

// The same for a group, whose size is known.
static bool shares_out_local(const Finder *finder, const Offset *offset)
{
    int64_t span = offset->high - offset->low + 1;
    for (unsigned d = 0; d < 3; d++) {
        Stride stride = offset->share.strides[d];
        if (finder->launch->local_size[d] == 1) {
            continue;
        }
        if (stride.factor || stride.scale < span || finder->launch->local_size[d] == 0) {
            return false;
        }
        span = stride.scale * finder->launch->local_size[d];
    }
    return !offset->loop_step.factor && offset->loop_step.scale % span == 0;
}

static Object *object_of(Arena *arena, Finder *finder, const IrInstr *store, const IrInstr *origin)
{
    for (size_t i = 0; i < finder->objects.count; i++) {
        Object *object = &finder->objects.items[i];
        bool is_same = origin && object->origin ? same_origin(origin, object->origin)
                                                : origin == object->origin;
        if (is_same && object->space == store->space) {
            return object;
        }
    }
    Object object = {origin, store->space, store, false, true, true, {.low = 0}};
    ARRAY_PUSH(arena, &finder->objects, object);
    return &finder->objects.items[finder->objects.count - 1];
}

static void note_store(Finder *finder, Object *object, const IrInstr *store, unsigned size)
{
    const IrInstr *value = store->operands[1];
    object->has_small_store |= MIN(size, store->alignment) < sizeof(uint32_t);
    object->stores_one_constant &= store->op == IR_STORE && ir_is_constant(value) &&
                                   value == object->first_store->operands[1] &&
                                   store->alignment >= size;
    finder->id = store->space == IR_LOCAL ? IR_LOCAL_ID : IR_GLOBAL_ID;
    Offset offset;
    object->is_shared_out = object->is_shared_out && find_offset(finder, store, size, &offset);
    if (!object->is_shared_out) {
        return;
    }
    bool is_alike = true;
    if (store != object->first_store) {
        is_alike = memcmp(&offset.share, &object->offset.share, sizeof offset.share) == 0;
        offset.low = MIN(offset.low, object->offset.low);
        offset.high = MAX(offset.high, object->offset.high);
    }
    object->offset = offset;
    object->is_shared_out =
        is_alike && (store->space == IR_LOCAL ? shares_out_local(finder, &offset)
                                              : shares_out_buffer(finder, store, &offset));
}

// Bits for the bindings that the object may lie in.
static uint32_t bindings_of(const Object *object, const IrKernel *kernel,
                            const ArgumentPlace *places)
{
    if (!object->origin || object->origin->op != IR_ARGUMENT) {
        return UINT32_MAX;
    }
    const IrArgument *argument = ir_argument_at(kernel, object->origin->argument_offset);
    uint32_t binding = places[argument - kernel->arguments.items].binding;
    if (binding == BY_ADDRESS) {
        return 1U << ADDRESSED_ARRAY;
    }
    return binding == NO_BINDING ? 0 : 1U << binding;
}

static bool may_overlap_another(const Finder *finder, const Object *object, const IrKernel *kernel,
                                const ArgumentPlace *places)
{
    for (size_t i = 0; i < finder->objects.count; i++) {
        const Object *other = &finder->objects.items[i];
        if (other == object || other->space != object->space) {
            continue;
        }
        bool may_alias = object->space != IR_LOCAL && !finder->launch->distinct_buffers &&
                         bindings_of(object, kernel, places) & bindings_of(other, kernel, places);
        if (may_alias || !object->origin || !other->origin) {
            return true;
        }
    }
    return false;
}

StoreRaces find_store_races(const IrFunction *function, const LaunchFacts *launch,
                            const IrKernel *kernel, const ArgumentPlace *places)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Finder finder = {.launch = launch,
                     .ranges = range_analysis_create(scratch, launch->local_size),
                     .is_fixed = ARENA_ARRAY(scratch, bool, function->id_count)};
    IrInstr **origins = analyze_origins(scratch, function);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        finder.is_fixed[instr->id] = depends_on_launch_only(&finder, instr);
        if (ir_is_access(instr) && ir_has(instr, IR_WRITES) && instr->space != IR_PRIVATE) {
            Object *object = object_of(scratch, &finder, instr, origins[instr->operands[0]->id]);
            note_store(&finder, object, instr, ir_type_size(function, ir_access_type(instr)));
        }
    }
    StoreRaces races = {0};
    for (size_t i = 0; i < finder.objects.count; i++) {
        const Object *object = &finder.objects.items[i];
        bool is_orderly = object->stores_one_constant || object->is_shared_out;
        if (!object->has_small_store ||
            (is_orderly && !may_overlap_another(&finder, object, kernel, places))) {
            continue;
        }
        races.in_local_memory |= object->space == IR_LOCAL;
        races.bindings |= object->space == IR_LOCAL ? 1U << SERVICE_BINDING // if it is spilled
                                                    : bindings_of(object, kernel, places);
    }
    arena_destroy(scratch);
    return races;
}
