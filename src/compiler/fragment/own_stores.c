// A shader's loads see memory as it was before the launch. OpenCL promises no more of what other
// work-items store, but an item must see its own stores. So each load that may follow a store is
// either shown to miss it, or shares a cell with it: a private copy of the last value and address.
#include <string.h>

#include "compiler/fragment/family.h"

enum {
    PAIR_LIMIT = 1 << 20,
};

static const IrInstr *loop_around(const IrInstr *instr)
{
    do {
        instr = instr->parent->owner;
    } while (instr && instr->op != IR_LOOP);
    return instr;
}

static const IrInstr *loop_around_both(const IrInstr *a, const IrInstr *b)
{
    const IrInstr *loop = loop_around(a);
    while (loop && !ir_is_inside(b, loop)) {
        loop = loop_around(loop);
    }
    return loop;
}

// The block directly in `control` that holds the instruction, or NULL.
static const IrBlock *block_within(const IrInstr *instr, const IrInstr *control)
{
    while (instr && instr->parent->owner != control) {
        instr = instr->parent->owner;
    }
    return instr ? instr->parent : NULL;
}

// Whether `a` can come before `b` without a loop going round between them.
static bool may_precede(const IrInstr *a, const IrInstr *b)
{
    for (const IrInstr *outer = a->parent->owner; outer; outer = outer->parent->owner) {
        if (ir_is_inside(b, outer)) {
            return a->id < b->id && block_within(a, outer) == block_within(b, outer);
        }
    }
    return a->id < b->id;
}

static bool overlap(Range a, uint32_t a_size, Range b, uint32_t b_size)
{
    return a.low < b.high + b_size && b.low < a.high + a_size;
}

static bool has_round_of(const AddressForm *address, const IrInstr *loop)
{
    for (unsigned i = 0; i < address->part_count; i++) {
        const FormVariable *variable = address->parts[i].variable;
        if (variable->kind == VARIABLE_ITERATION && variable->source == loop) {
            return true;
        }
    }
    return false;
}

// Whether a work-item can only come back to an address, once it has moved on, in a loop whose
// rounds the address follows. `joint` gets the ranges of both.
static bool have_steady_parts(const AddressForm *store, const AddressForm *load, AddressForm *joint)
{
    *joint = (AddressForm){0};
    if (store->part_count != load->part_count) {
        return false;
    }
    for (unsigned i = 0; i < store->part_count; i++) {
        AddressPart part = store->parts[i];
        const FormVariable *variable = part.variable;
        if (variable != load->parts[i].variable || part.stride != load->parts[i].stride) {
            return false;
        }
        const IrInstr *outer = variable->source ? loop_around(variable->source) : NULL;
        if (outer && (variable->kind == VARIABLE_OPAQUE || !has_round_of(store, outer))) {
            return false;
        }
        if (variable->kind == VARIABLE_ITERATION) {
            part.low = MIN(part.low, load->parts[i].low);
            part.high = MAX(part.high, load->parts[i].high);
            joint->parts[joint->part_count++] = part;
        }
    }
    return true;
}

// Whether the two can meet only when each loop that their addresses follow is in the same round.
static bool meet_only_in_step(const AddressForm *store, const AddressForm *load,
                              const bool *every_loop)
{
    Family rounds = {0};
    if (!have_steady_parts(store, load, &rounds.joint)) {
        return false;
    }
    rounds.joint.constant = MIN(store->constant, load->constant);
    rounds.end = MAX(store->constant + store->size, load->constant + load->size);
    Inversion inversion;
    return invert_family(&rounds, every_loop, &inversion) == NULL;
}

typedef struct Checker {
    Arena *arena;
    const FragmentKernel *kernel;
    uint32_t *cells;
    bool *every_loop; // true at each id
} Checker;

static void check_pair(Checker *checker, const AddressForm *store, const AddressForm *load)
{
    const IrInstr *loop = loop_around_both(store->access, load->access);
    bool precedes = may_precede(store->access, load->access);
    if ((!loop && !precedes) || !overlap(store->bytes, store->size, load->bytes, load->size)) {
        return;
    }
    if (meet_only_in_step(store, load, checker->every_loop)) {
        Range store_start = {store->constant, store->constant, 0};
        Range load_start = {load->constant, load->constant, 0};
        if (!overlap(store_start, store->size, load_start, load->size) ||
            (!precedes && has_round_of(store, loop))) {
            return;
        }
        if (store->constant == load->constant && store->size == load->size) {
            // Its first such store numbers the cell, whichever load finds it.
            uint32_t *load_cell = &checker->cells[load->access->id];
            uint32_t *store_cell = &checker->cells[store->access->id];
            uint32_t cell = *load_cell ? *load_cell : *store_cell ? *store_cell : store->access->id;
            if (*store_cell == 0 || *store_cell == cell) {
                *load_cell = *store_cell = cell;
                return;
            }
        }
    }
    fragment_refuse(checker->arena, checker->kernel, load->access,
                    "this load may read what the same work-item has stored at a varying place");
}

uint32_t *assign_cells(Arena *arena, const FragmentKernel *kernel, const AddressForms *forms)
{
    size_t id_count = kernel->function->id_count;
    Checker checker = {arena, kernel, ARENA_ARRAY(arena, uint32_t, id_count),
                       ARENA_ARRAY(arena, bool, id_count)};
    memset(checker.every_loop, true, id_count);
    size_t count = forms->accesses.count;
    if (count * count > PAIR_LIMIT) {
        fragment_refuse(arena, kernel, forms->accesses.items[0]->access,
                        "the kernel has too many accesses to memory that it writes");
    }
    for (size_t i = 0; i < count; i++) {
        const AddressForm *load = forms->accesses.items[i];
        for (size_t k = 0; k < count && load->access->op == IR_LOAD; k++) {
            const AddressForm *store = forms->accesses.items[k];
            if (store->access->op == IR_STORE && store->binding == load->binding) {
                check_pair(&checker, store, load);
            }
        }
    }
    return checker.cells;
}
