#include "compiler/codegen/machine/selector.h"

#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"

enum {
    LARGEST_DISPLACEMENT = 1 << 30, // so that a back end may add a little
};

VirInstr *emit(Selector *selector, Emitted emitted)
{
    VirInstr model = {.op = emitted.op, .type = emitted.type, .lanes = emitted.lanes};
    model.effect = emitted.effect;
    model.fields = emitted.fields;
    model.operands = emitted.operands;
    while (model.operand_count < MACHINE_OPERAND_LIMIT && emitted.operands[model.operand_count]) {
        model.operand_count++;
    }
    VirInstr *instr = vir_instr_create(selector->function, &model);
    vir_insert(selector->current->block, selector->current, instr);
    return instr;
}

Emitted with_operand(Emitted emitted, VirInstr *operand)
{
    size_t count = 0;
    while (count + 1 < MACHINE_OPERAND_LIMIT && emitted.operands[count]) {
        count++;
    }
    emitted.operands[count] = operand ? operand : emitted.operands[count];
    return emitted;
}

VirInstr *emit_with(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b)
{
    return emit(selector, with_operand(with_operand(emitted, a), b));
}

VirInstr *selected(Selector *selector, VirInstr *original)
{
    if (!vir_is_constant(original)) {
        return selector->selected[original->id];
    }
    return emit(selector, (Emitted){VIR_LITERAL, original->type, original->lanes,
                                    .fields.literal = original});
}

VirInstr *literal(Selector *selector, IrType type, unsigned lanes, const uint64_t *elements)
{
    return selected(selector, vir_constant_of(selector->function, type, lanes, elements));
}

VirInstr *uniform_literal(Selector *selector, const VirInstr *shape, uint64_t bits)
{
    VirBuilder builder = vir_builder_before(selector->function, selector->current);
    return selected(selector, vir_like(&builder, shape, bits));
}

VirInstr *byte_rotation(Selector *selector, const VirInstr *shape, unsigned bytes)
{
    unsigned size = ir_type_bits(shape->type) / 8;
    uint64_t words[WORD_LIMIT] = {0};
    for (unsigned i = 0; i < moved_size(shape); i++) {
        uint64_t place = i % 16 / size * size + (i - bytes) % size;
        words[i / 4] |= place << i % 4 * 8;
    }
    return literal(selector, IR_I32, moved_size(shape) / 4, words);
}

uint32_t reserve_frame(MachineFrame *frame, uint32_t size)
{
    uint32_t offset = (uint32_t)align_up(frame->size, MIN(size, VIR_STACK_ALIGNMENT));
    frame->size = offset + size;
    return offset;
}

void refuse_selection(const Selector *selector, const VirInstr *instr)
{
    arena_fail(selector->function->arena, "native code has no '%s' of %u %s",
               vir_op_name(instr->op), instr->lanes, ir_type_name(instr->type));
}

// Patterns

static bool is_computed_as_often(const Selector *selector, const VirInstr *value)
{
    const VirBlock *loop = selector->current->block->loop;
    return !loop || vir_is_in_loop(value->block, loop);
}

bool can_absorb(const Selector *selector, const VirInstr *operand, unsigned op)
{
    return operand->op == op && selector->use_counts[operand->id] == 1 &&
           is_computed_as_often(selector, operand);
}

bool can_repeat(const Selector *selector, const VirInstr *operand)
{
    // A comparison with a constant keeps no more alive than its result would.
    bool is_cheap = is_comparison(operand) && class_of(operand->operands[0]) == CLASS_GENERAL &&
                    vir_is_constant(operand->operands[1]);
    return is_cheap || operand->block == selector->current->block ||
           (!vir_is_constant(operand) && can_absorb(selector, operand, operand->op));
}

bool can_absorb_load(const Selector *selector, const VirInstr *operand)
{
    return can_absorb(selector, operand, IR_LOAD) &&
           selector->epochs[operand->id] == selector->epoch;
}

unsigned bytes_in_memory(const VirInstr *access)
{
    const VirInstr *data = access->type == IR_VOID ? access->operands[1] : access;
    IrType narrow = access->fields.narrow_type;
    return data->lanes * ir_type_bits(narrow ? narrow : data->type) / 8;
}

Address match_displacement(VirInstr *pointer)
{
    uint64_t bits = 0;
    if (pointer->op == IR_ADD && vir_is_uniform_constant(pointer->operands[1], &bits)) {
        int64_t distance = ir_sign_extend(pointer->type, bits);
        if (distance > -LARGEST_DISPLACEMENT && distance < LARGEST_DISPLACEMENT) {
            return (Address){.base = pointer->operands[0], .displacement = (int32_t)distance};
        }
    }
    return (Address){.base = pointer};
}

static bool is_scaled_index(const Selector *selector, const VirInstr *value)
{
    uint64_t shift = 0;
    return value->op == IR_SHL && vir_is_uniform_constant(value->operands[1], &shift) &&
           shift <= 3 && is_computed_as_often(selector, value);
}

Address match_address(const Selector *selector, VirInstr *pointer)
{
    Address address = match_displacement(pointer);
    VirInstr *sum = address.base;
    if (sum->op != IR_ADD || !is_computed_as_often(selector, sum)) {
        return address;
    }
    bool is_swapped =
        is_scaled_index(selector, sum->operands[0]) || sum->operands[1]->op == VIR_STACK;
    address.base = sum->operands[is_swapped];
    address.index = sum->operands[!is_swapped];
    if (is_scaled_index(selector, address.index)) {
        address.shift = (unsigned)vir_element(address.index->operands[1], 0);
        address.index = address.index->operands[0];
    }
    return address;
}

bool match_rotation(const VirInstr *instr, VirInstr **value, unsigned *distance)
{
    if (instr->op != IR_OR && instr->op != IR_XOR) {
        return false;
    }
    bool is_swapped = instr->operands[0]->op == IR_LSHR;
    const VirInstr *left = instr->operands[is_swapped];
    const VirInstr *right = instr->operands[!is_swapped];
    uint64_t up = 0;
    uint64_t down = 0;
    if (left->op != IR_SHL || right->op != IR_LSHR || left->operands[0] != right->operands[0] ||
        !vir_is_uniform_constant(left->operands[1], &up) ||
        !vir_is_uniform_constant(right->operands[1], &down)) {
        return false;
    }
    unsigned width = ir_type_bits(instr->type);
    *value = left->operands[0];
    *distance = (unsigned)(up % width);
    return up % width + down % width == width;
}

// The other operand, if `instr` has this op and this operand. Else NULL.
static VirInstr *partner_of(const Selector *selector, const VirInstr *instr, unsigned op,
                            const VirInstr *operand)
{
    if (!can_absorb(selector, instr, op)) {
        return NULL;
    }
    VirInstr *const *operands = instr->operands;
    return operands[0] == operand ? operands[1] : operands[1] == operand ? operands[0] : NULL;
}

bool match_bit_selection(const Selector *selector, const VirInstr *instr, BitSelection *match)
{
    for (int i = 0; instr->op != IR_AND && i < 4; i++) {
        const VirInstr *masked = instr->operands[i / 2];
        VirInstr *other = instr->operands[1 - i / 2];
        if (!can_absorb(selector, masked, IR_AND)) {
            continue;
        }
        VirInstr *mask = masked->operands[i % 2];
        VirInstr *value = masked->operands[1 - i % 2];
        VirInstr *opposite = vir_negated(mask);
        *match = (BitSelection){opposite, partner_of(selector, other, IR_AND, opposite), value};
        if (!match->if_on && instr->op == IR_XOR) {
            *match = (BitSelection){mask, partner_of(selector, value, IR_XOR, other), other};
        }
        if (match->if_on) {
            return true;
        }
    }
    return false;
}

void swap_sources(WordShuffle *shuffle)
{
    VirInstr *a = shuffle->a;
    shuffle->a = shuffle->b;
    shuffle->b = a;
    for (unsigned i = 0; i < shuffle->count; i++) {
        shuffle->places[i] ^= shuffle->places[i] == VIR_ANY_LANE ? 0 : shuffle->count;
    }
}

WordShuffle shuffle_of(VirInstr *a, VirInstr *b, unsigned count, const unsigned *places)
{
    WordShuffle result = {a, b, .count = count};
    bool is_used[2] = {false, false};
    for (unsigned i = 0; i < count; i++) {
        result.places[i] = places[i];
        is_used[places[i] >= count] |= places[i] != VIR_ANY_LANE;
    }
    if (!is_used[0] || !is_used[1] || a == b) {
        result.a = is_used[0] ? a : b;
        result.b = result.a;
        for (unsigned i = 0; i < count; i++) {
            result.places[i] = places[i] == VIR_ANY_LANE ? VIR_ANY_LANE : places[i] % count;
        }
    }
    return result;
}

WordShuffle match_shuffle(Selector *selector, const VirInstr *shuffle)
{
    unsigned words = ir_type_bits(shuffle->type) / 32;
    unsigned count = moved_size(shuffle) / 4;
    unsigned places[WORD_LIMIT];
    for (unsigned i = 0; i < count; i++) {
        bool exists = i / words < shuffle->lanes;
        unsigned lane =
            exists ? (unsigned)vir_element(shuffle->operands[2], i / words) : VIR_ANY_LANE;
        unsigned place = lane / shuffle->lanes * count + lane % shuffle->lanes * words + i % words;
        places[i] = lane == VIR_ANY_LANE ? VIR_ANY_LANE : place;
    }
    return shuffle_of(selected(selector, shuffle->operands[0]),
                      selected(selector, shuffle->operands[1]), count, places);
}

bool is_shuffle_like(const WordShuffle *shuffle, const unsigned *places)
{
    unsigned period = shuffle->a == shuffle->b ? shuffle->count : 2 * shuffle->count;
    for (unsigned i = 0; i < shuffle->count; i++) {
        if (shuffle->places[i] != VIR_ANY_LANE && shuffle->places[i] != places[i] % period) {
            return false;
        }
    }
    return true;
}

// The function

static bool stays(const VirInstr *instr)
{
    return instr->op == VIR_PHI || instr->op == IR_PARAMETER || is_rematerialized(instr) ||
           !instr->next;
}

static void select_instr(Selector *selector, VirInstr *instr)
{
    selector->current = instr;
    selector->epoch += !instr->previous;
    selector->epochs[instr->id] = selector->epoch;
    selector->selected[instr->id] =
        stays(instr) ? instr : selector->machine->select(selector, instr);
    selector->epoch += instr->effect == VIR_WRITES;
    if (instr->op == VIR_STACK) {
        instr->fields.displacement =
            (int32_t)reserve_frame(selector->frame, instr->fields.stack_size);
    } else if (instr->op == VIR_BRANCH) {
        instr->operands[0] = selector->machine->select_condition(selector, instr->operands[0],
                                                                 &instr->fields.condition);
    }
}

static void select_phi_operands(Selector *selector, VirInstr *phi)
{
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        VirInstr *end = phi->block->predecessors.items[i]->last;
        selector->current = end->op == VIR_BRANCH ? end->operands[0] : end;
        phi->operands[i] = selected(selector, phi->operands[i]);
    }
}

void select_instructions(VirFunction *function, const Machine *machine, MachineFrame *frame)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList originals = vir_list_instrs(scratch, function);
    Selector selector = {
        .machine = machine,
        .function = function,
        .frame = frame,
        .selected = ARENA_ARRAY(scratch, VirInstr *, function->id_count),
        .use_counts = vir_count_uses(scratch, function),
        .epochs = ARENA_ARRAY(scratch, uint32_t, function->id_count),
    };
    vir_analyze_flow(function);
    for (size_t i = 0; i < originals.count; i++) {
        select_instr(&selector, originals.items[i]);
    }
    for (size_t i = 0; i < originals.count; i++) {
        VirInstr *original = originals.items[i];
        if (original->op == VIR_PHI) {
            select_phi_operands(&selector, original);
        } else if (!stays(original)) {
            vir_remove(original);
        }
    }
    function->is_selected = true;
    arena_destroy(scratch);
    vir_check_after(function, "select");
}
