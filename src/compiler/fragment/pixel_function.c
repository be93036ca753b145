// Turns a kernel inside out, in ordinary IR. For each family, and each granule of the texel, the
// place is divided back into a work-item's ids, and a copy of the kernel runs as that item. Its
// stores become tests of whether they hit the granule, and assignments to a private texel if so.
// The general passes then remove whatever this pass's outputs do not need.
#include "compiler/fragment/pass_shape.h"
#include "compiler/ir/clone.h"

enum {
    INSTR_LIMIT = 100000,
    CELL_VALUE = 8, // a cell's address is at its start
    CELL_SIZE = 16,
};

typedef struct Pixel {
    IrFunction *function;
    const FragmentKernel *kernel;
    const FragmentPass *pass;
    const PassShape *shape;
    IrInstr *texel;
    IrVariable *outputs[FRAGMENT_OUTPUT_LIMIT];
    IrType slot_types[FRAGMENT_OUTPUT_LIMIT];
    IrVariable *is_written;
    const StoreShape **stores; // by id; NULL for a store of another pass
} Pixel;

// The work-item that may store to one granule.
typedef struct Candidate {
    uint32_t family;
    uint32_t start; // of the granule in the texel
    IrInstr *ids[3];
    IrInstr *rest;
    IrInstr **rounds;   // by a loop's id, where only one is needed
    IrVariable **cells; // by number
} Candidate;

static IrInstr *word(IrBuilder *builder, uint32_t index)
{
    return ir_argument(builder, IR_I32, index * 4);
}

static IrInstr *multiply_add(IrBuilder *builder, IrInstr *a, IrInstr *b, IrInstr *c)
{
    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, a, b), c);
}

static IrInstr *texel_times(const Pixel *pixel, IrBuilder *builder, int64_t factor, int64_t addend)
{
    return ir_binary_int(builder, IR_ADD, ir_binary_int(builder, IR_MUL, pixel->texel, factor),
                         addend);
}

static IrInstr *load_private(IrBuilder *builder, IrType type, IrVariable *variable, uint32_t offset)
{
    IrInstr *address = ir_offset_by(builder, ir_address(builder, variable), offset);
    return ir_load(builder, type, IR_PRIVATE, address, 1);
}

static void store_private(IrBuilder *builder, IrVariable *variable, uint32_t offset, IrInstr *value)
{
    IrInstr *address = ir_offset_by(builder, ir_address(builder, variable), offset);
    ir_store(builder, IR_PRIVATE, address, value, 1);
}

static void store_private_if(IrBuilder *builder, IrInstr *condition, IrVariable *variable,
                             uint32_t offset, IrInstr *value)
{
    IrInstr *old = load_private(builder, value->type, variable, offset);
    store_private(builder, variable, offset, ir_ternary(builder, IR_SELECT, condition, value, old));
}

static IrInstr *in_binding(IrBuilder *builder, uint32_t binding, IrInstr *offset)
{
    return ir_binary(builder, IR_OFFSET, ir_argument(builder, IR_POINTER, binding), offset);
}

static IrInstr *offset_of(IrBuilder *builder, const IrInstr *access)
{
    IrInstr *offset = ir_int(builder, IR_I32, 0);
    for (const IrInstr *step = access->operands[0]; step->op == IR_OFFSET;
         step = step->operands[0]) {
        offset = ir_binary(builder, IR_ADD, ir_resolve(step->operands[1]), offset);
    }
    return offset;
}

// Goes on only where the condition holds.
static void guard(IrBuilder *builder, IrInstr *condition)
{
    *builder = ir_builder_in(builder, ir_if(builder, condition), IR_THEN);
}

static void find_work_item(const Pixel *pixel, IrBuilder *builder, Candidate *candidate)
{
    const FamilyShape *family = &pixel->shape->families[candidate->family];
    IrInstr *place =
        texel_times(pixel, builder, 4 / family->granule, candidate->start / family->granule);
    IrInstr *rest =
        ir_binary(builder, IR_SUB, place, word(builder, family->first_word + FAMILY_BASE));
    IrInstr *is_found = ir_binary(builder, IR_SLE, ir_int(builder, IR_I32, 0), rest);
    rest = ir_binary_int(builder, IR_SMAX, rest, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        candidate->ids[axis] = word(builder, family->first_word + FAMILY_ORIGIN + axis);
    }
    for (uint32_t i = 0; i < family->digit_count; i++) {
        uint32_t first = family->first_word + FAMILY_DIGITS + i * DIGIT_WORD_COUNT;
        IrInstr *stride = word(builder, first + DIGIT_STRIDE);
        IrInstr *last = ir_binary_int(builder, IR_ADD, word(builder, first + DIGIT_COUNT), -1);
        IrInstr *digit = ir_binary(builder, IR_UDIV, rest, stride);
        rest = ir_binary(builder, IR_UREM, rest, stride);
        is_found = ir_binary(builder, IR_AND, is_found, ir_binary(builder, IR_SLE, digit, last));
        digit = ir_binary(builder, IR_SMIN, digit, last);

        uint32_t role = family->roles[i];
        IrInstr *weight = word(builder, first + DIGIT_WEIGHT);
        if (role < ROLE_NOTHING) {
            candidate->ids[role] = multiply_add(builder, digit, weight, candidate->ids[role]);
        } else if (role >= ROLE_ROUND) {
            candidate->rounds[role - ROLE_ROUND] =
                multiply_add(builder, digit, weight, word(builder, first + DIGIT_ORIGIN));
        }
    }
    IrInstr *extent = word(builder, family->first_word + FAMILY_EXTENT);
    is_found = ir_binary(builder, IR_AND, is_found, ir_binary(builder, IR_SLT, rest, extent));
    candidate->rest = rest;

    // Digits that are each in range may still make up an id that is not.
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t range = pixel->kernel->range_word + axis;
        IrInstr *first = word(builder, range + offsetof(RangeWords, global_offset) / 4);
        IrInstr *size = word(builder, range + offsetof(RangeWords, global_size) / 4);
        IrInstr *id = candidate->ids[axis];
        IrInstr *is_inside =
            ir_binary(builder, IR_AND, ir_binary(builder, IR_SLE, first, id),
                      ir_binary(builder, IR_SLT, id, ir_binary(builder, IR_ADD, first, size)));
        is_found = ir_binary(builder, IR_AND, is_found, is_inside);
    }
    guard(builder, is_found);
}

// The bytes of a stored value that fill one slot.
static IrInstr *piece_of(IrBuilder *builder, IrInstr *value, uint32_t offset, IrType slot_type)
{
    if (value->type == slot_type) {
        return value;
    }
    IrInstr *bits = ir_reinterpret(builder, ir_integer_type(ir_type_bits(value->type)), value);
    return ir_resize(builder, slot_type, ir_binary_int(builder, IR_LSHR, bits, 8 * offset), false);
}

static void store_if_hit(const Pixel *pixel, IrBuilder *builder, const Candidate *candidate,
                         const StoreShape *shape, const IrInstr *store)
{
    uint32_t granule = pixel->shape->families[candidate->family].granule;
    uint32_t slot_size = pixel->shape->slot_sizes[shape->output];
    IrInstr *value = store->operands[1];

    // From the start of the store to that of the granule, in bytes.
    IrInstr *distance = NULL;
    if (shape->family == candidate->family && shape->offset_word != 0) {
        distance =
            ir_binary(builder, IR_SUB, ir_binary_int(builder, IR_MUL, candidate->rest, granule),
                      word(builder, shape->offset_word));
    } else {
        distance = ir_binary(builder, IR_SUB, texel_times(pixel, builder, 4, candidate->start),
                             offset_of(builder, store));
    }
    for (uint32_t piece = 0; piece < ir_type_bits(value->type) / 8; piece += slot_size) {
        IrInstr *bytes = piece_of(builder, value, piece, pixel->slot_types[shape->output]);
        for (uint32_t slot = 0; slot < granule; slot += slot_size) {
            IrInstr *hits = ir_binary_int(builder, IR_EQ, distance, (int64_t)piece - slot);
            store_private_if(builder, hits, pixel->outputs[shape->output], candidate->start + slot,
                             bytes);
            store_private_if(builder, hits, pixel->is_written, 0, ir_int(builder, IR_I8, 1));
        }
    }
}

static IrVariable *cell_of(const Pixel *pixel, const Candidate *candidate, const IrInstr *access)
{
    return candidate->cells[pixel->shape->cells[access->id]];
}

static void rewrite_store(const Pixel *pixel, const Candidate *candidate, const IrInstr *original,
                          IrInstr *store)
{
    IrBuilder builder = ir_builder_before(pixel->function, store);
    IrVariable *cell = cell_of(pixel, candidate, original);
    if (cell) {
        store_private(&builder, cell, 0, offset_of(&builder, store));
        store_private(&builder, cell, CELL_VALUE, store->operands[1]);
    }
    if (pixel->stores[original->id]) {
        store_if_hit(pixel, &builder, candidate, pixel->stores[original->id], store);
    }
    ir_remove(store);
}

static void load_through_cell(const Pixel *pixel, IrVariable *cell, IrInstr *load)
{
    IrBuilder builder = ir_builder_before(pixel->function, load);
    IrInstr *is_own = ir_binary(&builder, IR_EQ, load_private(&builder, IR_I32, cell, 0),
                                offset_of(&builder, load));
    IrInstr *own = load_private(&builder, load->type, cell, CELL_VALUE);
    IrInstr *old = ir_load(&builder, load->type, load->space, load->operands[0], load->alignment);
    ir_replace(load, ir_ternary(&builder, IR_SELECT, is_own, own, old));
}

// Every carried value of such a loop moves by a step from outside it.
static void run_one_round(IrFunction *function, IrInstr *loop, IrInstr *round)
{
    IrBuilder builder = ir_builder_before(function, loop);
    for (IrInstr *value = loop->blocks[IR_PHIS].first; value; value = value->next) {
        const IrInstr *next = value->operands[1];
        IrInstr *count = ir_resize(&builder, value->type, round, false);
        IrInstr *steps = ir_binary(&builder, IR_MUL, count, next->operands[1]);
        value->operands[0] = ir_binary(&builder, next->op, value->operands[0], steps);
    }
    builder = ir_builder_in(&builder, loop, IR_BODY);
    ir_exit(&builder, ir_bool(&builder, true));
}

static void create_cells(const Pixel *pixel, IrBuilder *builder, Candidate *candidate)
{
    for (const IrInstr *instr = pixel->kernel->function->body.first; instr;
         instr = ir_walk(instr)) {
        uint32_t number = pixel->shape->cells[instr->id];
        if (number != 0 && !candidate->cells[number]) {
            IrVariable *cell =
                ir_variable_create(pixel->function, "cell", IR_PRIVATE, CELL_SIZE, CELL_VALUE);
            store_private(builder, cell, 0, ir_int(builder, IR_I32, -1));
            store_private(builder, cell, CELL_VALUE,
                          ir_constant(pixel->function, ir_access_type(instr), 0));
            candidate->cells[number] = cell;
        }
    }
}

static void run_candidate(const Pixel *pixel, IrBuilder builder, uint32_t family, uint32_t start)
{
    const IrFunction *source = pixel->kernel->function;
    Arena *scratch = arena_create_scratch(pixel->function->arena);
    Candidate candidate = {.family = family,
                           .start = start,
                           .rounds = ARENA_ARRAY(scratch, IrInstr *, source->id_count),
                           .cells = ARENA_ARRAY(scratch, IrVariable *, source->id_count)};
    find_work_item(pixel, &builder, &candidate);
    create_cells(pixel, &builder, &candidate);
    IrCloner cloner = ir_cloner(scratch, pixel->function, source);
    ir_clone_block(&cloner, &builder, &source->body);
    for (const IrInstr *instr = source->body.first; instr; instr = ir_walk(instr)) {
        IrInstr *copy = cloner.values[instr->id];
        if (pixel->function->id_count > INSTR_LIMIT) {
            fragment_refuse(scratch, pixel->kernel, instr, "the kernel is too long for a shader");
        }
        if (instr->op == IR_GLOBAL_ID) {
            ir_replace(copy, candidate.ids[instr->dimension]);
        } else if (instr->op == IR_STORE) {
            rewrite_store(pixel, &candidate, instr, copy);
        } else if (instr->op == IR_LOAD && cell_of(pixel, &candidate, instr)) {
            load_through_cell(pixel, cell_of(pixel, &candidate, instr), copy);
        } else if (candidate.rounds[instr->id]) {
            run_one_round(pixel->function, copy, candidate.rounds[instr->id]);
        }
    }
    arena_destroy(scratch);
}

// Floats stay floats until the end, so that one is encoded and not each that might be stored.
static void choose_slot_types(Pixel *pixel)
{
    for (uint32_t k = 0; k < pixel->pass->output_count; k++) {
        uint32_t size = pixel->shape->slot_sizes[k];
        pixel->slot_types[k] = size == 4 ? IR_F32 : ir_integer_type(8 * size);
    }
    for (const IrInstr *instr = pixel->kernel->function->body.first; instr;
         instr = ir_walk(instr)) {
        const StoreShape *store = pixel->stores[instr->id];
        if (store && pixel->slot_types[store->output] == IR_F32 &&
            instr->operands[1]->type != IR_F32) {
            pixel->slot_types[store->output] = IR_I32;
        }
    }
}

static void begin_outputs(Pixel *pixel, IrBuilder *builder)
{
    pixel->is_written = ir_variable_create(pixel->function, "is_written", IR_PRIVATE, 1, 1);
    store_private(builder, pixel->is_written, 0, ir_int(builder, IR_I8, pixel->shape->keeps_old));
    for (uint32_t k = 0; k < pixel->pass->output_count; k++) {
        IrType type = pixel->slot_types[k];
        uint32_t size = pixel->shape->slot_sizes[k];
        pixel->outputs[k] = ir_variable_create(pixel->function, "output", IR_PRIVATE, 4, 4);
        for (uint32_t slot = 0; slot < 4; slot += size) {
            IrInstr *value = ir_constant(pixel->function, type, 0);
            if (pixel->shape->keeps_old) {
                IrInstr *offset = texel_times(pixel, builder, 4, slot);
                IrInstr *address = in_binding(builder, pixel->pass->outputs[k], offset);
                value = ir_load(builder, type, IR_GLOBAL, address, size);
            }
            store_private(builder, pixel->outputs[k], slot, value);
        }
    }
}

static void store_result(IrBuilder *builder, uint32_t binding, IrVariable *variable, IrType type,
                         uint32_t offset)
{
    IrInstr *address = in_binding(builder, binding, ir_int(builder, IR_I32, offset));
    ir_store(builder, IR_GLOBAL, address, load_private(builder, type, variable, offset), 1);
}

static void end_outputs(const Pixel *pixel, IrBuilder *builder)
{
    for (uint32_t k = 0; k < pixel->pass->output_count; k++) {
        for (uint32_t slot = 0; slot < 4; slot += pixel->shape->slot_sizes[k]) {
            store_result(builder, FIRST_OUTPUT_BINDING + k, pixel->outputs[k], pixel->slot_types[k],
                         slot);
        }
    }
    if (!pixel->shape->keeps_old) {
        store_result(builder, IS_WRITTEN_BINDING, pixel->is_written, IR_I8, 0);
    }
}

static void put_in_fixed_words(IrFunction *function, const Range *ranges)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op != IR_ARGUMENT || instr->type == IR_POINTER) {
            continue;
        }
        Range range = ranges[instr->argument_offset / 4];
        if (range.low == range.high) {
            ir_replace(instr, ir_constant(function, instr->type, (uint32_t)range.low));
        }
    }
    ir_resolve_all(function);
}

IrFunction *build_pixel_function(Arena *arena, const FragmentKernel *kernel,
                                 const FragmentPass *pass, const Range *ranges)
{
    const PassShape *shape = pass->shape;
    Pixel pixel = {.function = ir_function_create_like(arena, kernel->function),
                   .kernel = kernel,
                   .pass = pass,
                   .shape = shape,
                   .stores = ARENA_ARRAY(arena, const StoreShape *, kernel->function->id_count)};
    for (size_t i = 0; i < shape->stores.count; i++) {
        pixel.stores[shape->stores.items[i].access] = &shape->stores.items[i];
    }
    choose_slot_types(&pixel);

    IrBuilder builder = ir_builder_at_end(pixel.function, &pixel.function->body);
    pixel.texel = ir_launch_value(&builder, IR_GLOBAL_ID, IR_I32, 0);
    begin_outputs(&pixel, &builder);
    for (uint32_t family = 0; family < shape->family_count; family++) {
        for (uint32_t start = 0; start < 4; start += shape->families[family].granule) {
            run_candidate(&pixel, builder, family, start);
        }
    }
    end_outputs(&pixel, &builder);
    put_in_fixed_words(pixel.function, ranges);
    check_after_pass(pixel.function, "build_pixel_function");
    optimize_function(pixel.function, &(Variant){.target.traits = FRAGMENT_TRAITS,
                                                 .launch.distinct_buffers = true});
    return pixel.function;
}
