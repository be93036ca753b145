// Builds SSA values for private variables whose address goes nowhere but into accesses at constant
// offsets. Memory is untyped, so a variable is cut into slots wherever an access starts or ends,
// and an access that spans several slots is put together with shifts.
//
// Control flow is structured, so one walk does it: the slots' current values are kept with an undo
// log, and an `if` or a loop gets a result for each slot that it changed.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

enum {
    LARGEST_PROMOTED_VARIABLE = 4096,
    FEW_WAYS = 64, // see keep_costly_variables
    MOST_WAYS_IN_ALL = 1 << 19,
};

typedef struct Slot {
    const IrVariable *variable;
    uint32_t size;
    IrType type;
    struct Slot *following;
    IrInstr *value; // NULL until it is stored
    // The block that begins by storing the slot and holds all its accesses, or NULL. Nothing around
    // that block needs to pass the value on.
    const IrBlock *scope;
    uint32_t home_end;  // the first id after that block
    uint32_t ways;      // the operands of all results that pass one of its stores on, at most
    const IrInstr *tag; // the control instruction that last listed the slot
} Slot;

typedef struct Candidate {
    bool is_ruled_out;
    bool *is_cut; // by byte offset
    Slot **slots; // by the offset where each starts
} Candidate;

typedef struct Pointer {
    const IrVariable *variable;
    uint64_t offset;
} Pointer;

typedef struct Change {
    Slot *slot;
    IrInstr *value;
} Change;

typedef ARRAY(Change) Changes;

typedef struct Promoter {
    Arena *arena;
    IrFunction *function;
    const UnsetValues *unset;
    Candidate *candidates; // by variable id
    Pointer *pointers;     // by id, for the ids that the function had at the start
    uint32_t pointer_count;
    IrInstrList accesses;
    Changes log; // with the values before
} Promoter;

static uint32_t access_size(const Promoter *promoter, const IrInstr *access)
{
    return ir_type_size(promoter->function, ir_access_type(access));
}

static void note_use(Promoter *promoter, IrInstr *user, uint32_t index)
{
    Pointer pointer = promoter->pointers[user->operands[index]->id];
    if (!pointer.variable) {
        return;
    }
    if (user->op == IR_OFFSET && ir_is_constant(user->operands[1])) {
        pointer.offset +=
            (uint64_t)ir_sign_extend(user->operands[1]->type, user->operands[1]->bits);
        promoter->pointers[user->id] = pointer;
        return;
    }
    uint32_t size = pointer.variable->size;
    bool is_access = index == 0 && (user->op == IR_LOAD || user->op == IR_STORE);
    if (is_access && pointer.offset < size &&
        access_size(promoter, user) <= size - pointer.offset) {
        ARRAY_PUSH(promoter->arena, &promoter->accesses, user);
    } else {
        promoter->candidates[pointer.variable->id].is_ruled_out = true;
    }
}

static void find_accesses(Promoter *promoter)
{
    IrInstrList phis = {0};
    for (IrInstr *instr = promoter->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ADDRESS && instr->variable->space == IR_PRIVATE &&
            instr->variable->size <= LARGEST_PROMOTED_VARIABLE) {
            promoter->pointers[instr->id].variable = instr->variable;
        }
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            note_use(promoter, instr, i);
        }
        if (instr->op == IR_PHI) {
            ARRAY_PUSH(promoter->arena, &phis, instr);
        }
    }
    for (size_t i = 0; i < phis.count; i++) {
        note_use(promoter, phis.items[i], 1); // made after the walk passed its user
    }
}

// The candidate that a load or store is promoted with, or NULL.
static Candidate *candidate_of(const Promoter *promoter, const IrInstr *instr, uint32_t *offset)
{
    if ((instr->op != IR_LOAD && instr->op != IR_STORE) ||
        instr->operands[0]->id >= promoter->pointer_count) {
        return NULL;
    }
    Pointer pointer = promoter->pointers[instr->operands[0]->id];
    if (!pointer.variable || promoter->candidates[pointer.variable->id].is_ruled_out) {
        return NULL;
    }
    *offset = (uint32_t)pointer.offset;
    return &promoter->candidates[pointer.variable->id];
}

static bool cut_variables(Promoter *promoter)
{
    bool found = false;
    for (size_t i = 0; i < promoter->accesses.count; i++) {
        const IrInstr *access = promoter->accesses.items[i];
        uint32_t offset = 0;
        Candidate *candidate = candidate_of(promoter, access, &offset);
        if (!candidate) {
            continue;
        }
        if (!candidate->is_cut) {
            uint32_t size = promoter->pointers[access->operands[0]->id].variable->size;
            candidate->is_cut = ARENA_ARRAY(promoter->arena, bool, size + 1);
            candidate->slots = ARENA_ARRAY(promoter->arena, Slot *, size);
        }
        candidate->is_cut[offset] = true;
        candidate->is_cut[offset + access_size(promoter, access)] = true;
        found = true;
    }
    return found;
}

// `access` is the slot's first in text order.
static Slot *create_slot(Promoter *promoter, Candidate *candidate, uint32_t offset,
                         const IrInstr *access)
{
    uint32_t room = 1;
    while (!candidate->is_cut[offset + room]) {
        room++;
    }
    Slot *slot = ARENA_NEW(promoter->arena, Slot);
    slot->variable = promoter->pointers[access->operands[0]->id].variable;
    slot->size = 1U << floor_log2(room);
    bool fits = slot->size == access_size(promoter, access);
    slot->type = fits ? ir_access_type(access) : ir_integer_type(8 * slot->size);
    if (access->op == IR_STORE) {
        const IrInstr *end = ir_walk_end(access->parent);
        slot->scope = access->parent;
        slot->home_end = end ? end->id : UINT32_MAX;
    }
    candidate->slots[offset] = slot;
    return slot;
}

static void create_slots(Promoter *promoter)
{
    for (size_t i = 0; i < promoter->accesses.count; i++) {
        const IrInstr *access = promoter->accesses.items[i];
        uint32_t offset = 0;
        Candidate *candidate = candidate_of(promoter, access, &offset);
        uint32_t end = candidate ? offset + access_size(promoter, access) : 0;
        Slot *previous = NULL;
        while (offset < end) {
            Slot *slot = candidate->slots[offset];
            slot = slot ? slot : create_slot(promoter, candidate, offset, access);
            if (access->id >= slot->home_end) {
                slot->scope = NULL;
            }
            if (previous) {
                previous->following = slot;
            }
            previous = slot;
            offset += slot->size;
        }
    }
}

static Slot *first_slot(const Promoter *promoter, const IrInstr *instr)
{
    uint32_t offset = 0;
    const Candidate *candidate = candidate_of(promoter, instr, &offset);
    return candidate ? candidate->slots[offset] : NULL;
}

// By id, for each `if` and loop: the ways out of it, and out of those around it.
static uint32_t *count_ways(const Promoter *promoter)
{
    uint32_t *ways = ARENA_ARRAY(promoter->arena, uint32_t, promoter->function->id_count);
    for (const IrInstr *instr = promoter->function->body.first; instr; instr = ir_walk(instr)) {
        if (!instr->blocks) {
            continue;
        }
        ways[instr->id] = 2 + (instr->parent->owner ? ways[instr->parent->owner->id] : 0);
        for (const IrInstr *inner = instr->blocks[IR_BODY].first; inner; inner = inner->next) {
            ways[instr->id] += inner->op == IR_EXIT;
        }
    }
    return ways;
}

// Thousands of variables that are set under thousands of exits, or hundreds of levels deep, would
// need their product in operands. They stay in memory instead. Returns whether any other is left.
static bool keep_costly_variables(Promoter *promoter)
{
    const uint32_t *ways = count_ways(promoter);
    uint64_t total = 0;
    for (size_t i = 0; i < promoter->accesses.count; i++) {
        const IrInstr *access = promoter->accesses.items[i];
        Slot *slot = first_slot(promoter, access);
        if (slot && access->op == IR_STORE && access->parent->owner) {
            uint32_t outside = slot->scope && slot->scope->owner ? ways[slot->scope->owner->id] : 0;
            uint32_t inside = ways[access->parent->owner->id] - outside;
            total += MAX(slot->ways, inside) - slot->ways;
            slot->ways = MAX(slot->ways, inside);
        }
    }
    bool is_any_left = total <= MOST_WAYS_IN_ALL;
    for (size_t i = 0; !is_any_left && i < promoter->accesses.count; i++) {
        const Slot *slot = first_slot(promoter, promoter->accesses.items[i]);
        if (slot && slot->ways > FEW_WAYS) {
            promoter->candidates[slot->variable->id].is_ruled_out = true;
        }
    }
    for (size_t i = 0; !is_any_left && i < promoter->accesses.count; i++) {
        is_any_left = first_slot(promoter, promoter->accesses.items[i]) != NULL;
    }
    return is_any_left;
}

static IrInstr *value_of(const Promoter *promoter, const Slot *slot)
{
    if (!slot->value && promoter->unset) {
        return promoter->unset->make(promoter->unset->context, slot->variable, slot->type);
    }
    return slot->value ? slot->value : ir_constant(promoter->function, slot->type, 0);
}

static void set_value(Promoter *promoter, Slot *slot, IrInstr *value)
{
    ARRAY_PUSH(promoter->arena, &promoter->log, ((Change){slot, slot->value}));
    slot->value = value;
}

static void undo_to(Promoter *promoter, size_t count)
{
    while (promoter->log.count > count) {
        Change change = promoter->log.items[--promoter->log.count];
        change.slot->value = change.value;
    }
}

static void promote_load(Promoter *promoter, IrInstr *load, const Slot *slot)
{
    IrBuilder builder = ir_builder_before(promoter->function, load);
    uint32_t size = access_size(promoter, load);
    IrInstr *value = value_of(promoter, slot);
    if (slot->size != size) {
        IrType whole = ir_integer_type(8 * size);
        value = ir_int(&builder, whole, 0);
        for (uint32_t done = 0; done < size; done += slot->size, slot = slot->following) {
            IrType part_type = ir_integer_type(8 * slot->size);
            IrInstr *part = ir_reinterpret(&builder, part_type, value_of(promoter, slot));
            part =
                ir_binary_int(&builder, IR_SHL, ir_resize(&builder, whole, part, false), 8 * done);
            value = ir_binary(&builder, IR_OR, value, part);
        }
    }
    ir_replace(load, ir_reinterpret(&builder, load->type, value));
}

static void promote_store(Promoter *promoter, IrInstr *store, Slot *slot)
{
    IrBuilder builder = ir_builder_before(promoter->function, store);
    uint32_t size = access_size(promoter, store);
    IrInstr *value = ir_resolve(store->operands[1]);
    for (uint32_t done = 0; done < size; done += slot->size, slot = slot->following) {
        IrInstr *part = value;
        if (slot->size != size) {
            part = ir_reinterpret(&builder, ir_integer_type(8 * size), value);
            part = ir_binary_int(&builder, IR_LSHR, part, 8 * done);
            part = ir_resize(&builder, ir_integer_type(8 * slot->size), part, false);
        }
        set_value(promoter, slot, ir_reinterpret(&builder, slot->type, part));
    }
    ir_remove(store);
}

// Whether `control`, which stores the slot, is the first to ask and must pass its value on.
static bool claim(Slot *slot, const IrInstr *control)
{
    // The scope lies within `control` or around it, and ids follow the text.
    bool is_local = slot->scope && slot->scope->owner && slot->scope->owner->id >= control->id;
    if (is_local || slot->tag == control) {
        return false;
    }
    slot->tag = control;
    return true;
}

// Adds the slots changed since `mark`, with their present values, and undoes the changes.
static void collect_changes(Promoter *promoter, const IrInstr *branch, size_t mark,
                            Changes *changes)
{
    for (size_t i = mark; i < promoter->log.count; i++) {
        Slot *slot = promoter->log.items[i].slot;
        if (claim(slot, branch)) {
            ARRAY_PUSH(promoter->arena, changes, ((Change){slot, slot->value}));
        }
    }
    undo_to(promoter, mark);
}

static void promote_block(Promoter *promoter, IrBlock *block, const Changes *results);

static void promote_if(Promoter *promoter, IrInstr *branch)
{
    size_t mark = promoter->log.count;
    Changes in_then = {0};
    promote_block(promoter, &branch->blocks[IR_THEN], NULL);
    collect_changes(promoter, branch, mark, &in_then);

    promote_block(promoter, &branch->blocks[IR_ELSE], NULL);
    for (size_t i = 0; i < in_then.count; i++) {
        Change *change = &in_then.items[i];
        IrInstr *operands[] = {change->value, value_of(promoter, change->slot)};
        change->value = ir_result(promoter->function, branch, change->slot->type, 2, operands);
        change->slot->tag = branch; // the else arm may have claimed it for a nested instruction
    }
    Changes only_in_else = {0};
    collect_changes(promoter, branch, mark, &only_in_else);

    for (size_t i = 0; i < in_then.count; i++) {
        set_value(promoter, in_then.items[i].slot, in_then.items[i].value);
    }
    for (size_t i = 0; i < only_in_else.count; i++) {
        Slot *slot = only_in_else.items[i].slot;
        IrInstr *operands[] = {value_of(promoter, slot), only_in_else.items[i].value};
        set_value(promoter, slot, ir_result(promoter->function, branch, slot->type, 2, operands));
    }
}

// The slots that a loop stores and must carry, and the number of its exits.
static Changes find_loop_slots(Promoter *promoter, const IrInstr *loop, uint32_t *exit_count)
{
    Changes slots = {0};
    const IrBlock *body = &loop->blocks[IR_BODY];
    const IrInstr *end = ir_walk_end(body);
    for (const IrInstr *instr = body->first; instr != end; instr = ir_walk(instr)) {
        *exit_count += instr->op == IR_EXIT && instr->parent == body;
        Slot *slot = instr->op == IR_STORE ? first_slot(promoter, instr) : NULL;
        uint32_t size = slot ? access_size(promoter, instr) : 0;
        for (uint32_t done = 0; done < size; done += slot->size, slot = slot->following) {
            if (claim(slot, loop)) {
                ARRAY_PUSH(promoter->arena, &slots, ((Change){slot, NULL}));
            }
        }
    }
    return slots;
}

static void promote_loop(Promoter *promoter, IrInstr *loop)
{
    IrFunction *function = promoter->function;
    size_t mark = promoter->log.count;
    uint32_t exit_count = 0;
    Changes results = find_loop_slots(promoter, loop, &exit_count);
    IrInstr **phis = ARENA_ARRAY(promoter->arena, IrInstr *, results.count);
    for (size_t i = 0; i < results.count; i++) {
        Slot *slot = results.items[i].slot;
        phis[i] = ir_phi(function, loop, value_of(promoter, slot));
        set_value(promoter, slot, phis[i]);
        results.items[i].value = ir_result(function, loop, slot->type, exit_count, NULL);
    }
    promote_block(promoter, &loop->blocks[IR_BODY], &results);
    for (size_t i = 0; i < results.count; i++) {
        phis[i]->operands[1] = results.items[i].slot->value;
    }
    undo_to(promoter, mark);
    for (size_t i = 0; i < results.count; i++) {
        set_value(promoter, results.items[i].slot, results.items[i].value);
    }
}

// For a loop's body, `results` pairs each slot that has a phi with the result that the exits fill
// in.
static void promote_block(Promoter *promoter, IrBlock *block, const Changes *results)
{
    uint32_t exit_index = 0;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        Slot *slot = first_slot(promoter, instr);
        if (slot && instr->op == IR_LOAD) {
            promote_load(promoter, instr, slot);
        } else if (slot) {
            promote_store(promoter, instr, slot);
        } else if (instr->op == IR_IF) {
            promote_if(promoter, instr);
        } else if (instr->op == IR_LOOP) {
            promote_loop(promoter, instr);
        } else if (instr->op == IR_EXIT && results) {
            for (size_t i = 0; i < results->count; i++) {
                results->items[i].value->operands[exit_index] = results->items[i].slot->value;
            }
            exit_index++;
        }
    }
}

bool pass_promote_variables(IrFunction *function)
{
    return pass_promote_unset_variables(function, NULL);
}

bool pass_promote_unset_variables(IrFunction *function, const UnsetValues *unset)
{
    if (function->variables.count == 0) {
        return false;
    }
    ir_renumber(function);
    Promoter promoter = {.arena = arena_create_scratch(function->arena), .function = function};
    promoter.unset = unset;
    promoter.candidates = ARENA_ARRAY(promoter.arena, Candidate, function->variables.count);
    promoter.pointers = ARENA_ARRAY(promoter.arena, Pointer, function->id_count);
    promoter.pointer_count = function->id_count;
    find_accesses(&promoter);
    bool progress = cut_variables(&promoter);
    if (progress) {
        create_slots(&promoter);
        progress = keep_costly_variables(&promoter);
    }
    if (progress) {
        promote_block(&promoter, &function->body, NULL);
        ir_resolve_all(function);
    }
    arena_destroy(promoter.arena);
    return progress;
}
