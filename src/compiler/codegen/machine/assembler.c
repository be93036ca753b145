#include "compiler/codegen/machine/assembler.h"

#include "compiler/codegen/ir/debug_info.h"
#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/machine/debug/bytes.h"

void put_bytes(Assembler *assembler, uint64_t value, unsigned count)
{
    put_number(&assembler->code, value, count);
}

void refer_to(Assembler *assembler, uint32_t label)
{
    Reference reference = {code_offset(assembler), label};
    ARRAY_PUSH(assembler->code.arena, &assembler->references, reference);
}

void refer_to_libm(Assembler *assembler)
{
    ARRAY_PUSH(assembler->code.arena, &assembler->calls, code_offset(assembler));
}

uint32_t new_label(Assembler *assembler)
{
    assembler->last_label_offset = code_offset(assembler);
    ARRAY_PUSH(assembler->code.arena, &assembler->labels, code_offset(assembler));
    return (uint32_t)assembler->labels.count - 1;
}

uint32_t data_label(const Assembler *assembler)
{
    return (uint32_t)assembler->function->blocks.count;
}

uint32_t literal_label(Assembler *assembler, VirInstr *constant)
{
    uint32_t *label = &assembler->literal_labels[constant->id];
    if (*label == 0) {
        *label = (uint32_t)assembler->labels.count;
        ARRAY_PUSH(assembler->code.arena, &assembler->labels, UNPLACED);
        ARRAY_PUSH(assembler->code.arena, &assembler->literals, constant);
    }
    return *label;
}

// The order of the blocks

static bool has_code(const VirInstr *instr)
{
    return instr->op != VIR_PHI && instr->op != IR_PARAMETER && !is_rematerialized(instr);
}

static bool only_jumps(const VirBlock *block)
{
    const VirInstr *instr = block->first;
    while (!has_code(instr)) {
        instr = instr->next;
    }
    return instr->op == VIR_JUMP && block->id > 0 && !vir_is_header(block);
}

static const VirBlock *destination(const VirBlock *block)
{
    while (only_jumps(block)) {
        block = block->successors[0];
    }
    return block;
}

// Such a block would make the usual way through its loop, or past an `if`, take a branch.
static bool is_in_the_way(const VirBlock *block)
{
    if (block->predecessors.count != 1 || block->successor_count != 1 ||
        block->predecessors.items[0]->successor_count != 2) {
        return false;
    }
    const VirBlock *to = block->successors[0];
    if (block->loop && !vir_is_in_loop(to, block->loop)) {
        return true;
    }
    for (const VirInstr *instr = block->first; instr != block->last; instr = instr->next) {
        if (has_code(instr) && instr->op != VIR_MOVE) {
            return false;
        }
    }
    return to->id > block->id + 1;
}

static unsigned section_of(const VirBlock *block)
{
    return 2 * block->is_cold + is_in_the_way(block);
}

// A loop that tests at its top and jumps back at its bottom takes one branch less with the header
// at the bottom.
static bool is_worth_rotating(const VirFunction *function, const VirBlock *header)
{
    const VirBlock *latch = function->blocks.items[header->loop_end];
    if (header->successor_count != 2 || only_jumps(latch) || latch->successor_count != 1 ||
        section_of(latch) != section_of(header)) {
        return false;
    }
    for (unsigned k = 0; k < 2; k++) {
        const VirBlock *to = header->successors[k];
        if (!vir_is_in_loop(destination(to), header) || is_in_the_way(to)) {
            return !to->is_cold || header->is_cold;
        }
    }
    return false;
}

static VirBlockList lay_out(const VirFunction *function)
{
    Arena *arena = function->arena;
    VirBlockList order = {0};
    VirBlockList waiting = {0}; // headers of rotated loops
    for (unsigned section = 0; section < 4; section++) {
        for (size_t i = 0; i < function->blocks.count; i++) {
            VirBlock *block = function->blocks.items[i];
            if (!only_jumps(block) && section_of(block) == section) {
                bool waits = vir_is_header(block) && is_worth_rotating(function, block);
                VirBlockList *list = waits ? &waiting : &order;
                ARRAY_PUSH(arena, list, block);
            }
            while (waiting.count > 0 && waiting.items[waiting.count - 1]->loop_end == i) {
                waiting.count--;
                ARRAY_PUSH(arena, &order, waiting.items[waiting.count]);
            }
        }
    }
    return order;
}

// Encoding

static void begin_place(Assembler *assembler, uint32_t place)
{
    if (place == NO_PLACE) {
        return;
    }
    size_t *count = &assembler->rows.count;
    while (*count > 0 && assembler->rows.items[*count - 1].offset >= code_offset(assembler)) {
        --*count; // it has no code
    }
    if (*count == 0 || assembler->rows.items[*count - 1].place != place) {
        LineRow row = {code_offset(assembler), place};
        ARRAY_PUSH(assembler->code.arena, &assembler->rows, row);
    }
}

static void end_block(Assembler *assembler, const VirBlock *block, const VirBlock *next)
{
    const Machine *machine = assembler->machine;
    if (block->successor_count == 0) {
        machine->leave(assembler);
        return;
    }
    const VirBlock *otherwise = destination(block->successors[block->successor_count - 1]);
    if (block->successor_count == 2) {
        const VirBlock *if_true = destination(block->successors[0]);
        bool is_inverted =
            if_true == next || (otherwise != next && otherwise->frequency > if_true->frequency);
        machine->jump(assembler, block->last->fields.condition ^ is_inverted,
                      (is_inverted ? otherwise : if_true)->id);
        otherwise = is_inverted ? if_true : otherwise;
    }
    if (otherwise != next) {
        machine->jump(assembler, ALWAYS, otherwise->id);
    }
}

static void encode_blocks(Assembler *assembler, const VirBlockList *order)
{
    const Machine *machine = assembler->machine;
    begin_place(assembler, assembler->function->debug ? HEADING_PLACE : NO_PLACE);
    machine->enter(assembler);
    for (size_t i = 0; i < order->count; i++) {
        const VirBlock *block = order->items[i];
        if (i > 0 && !block->is_cold && block->loop_depth > order->items[i - 1]->loop_depth &&
            !is_in_the_way(block)) {
            machine->align_loop(assembler);
        }
        assembler->labels.items[block->id] = code_offset(assembler);
        assembler->last_label_offset = code_offset(assembler);
        for (const VirInstr *instr = block->first; instr != block->last; instr = instr->next) {
            if (has_code(instr)) {
                begin_place(assembler, instr->place);
                machine->encode(assembler, instr);
            }
        }
        begin_place(assembler, block->successor_count == 1 ? NO_PLACE : block->last->place);
        end_block(assembler, block, i + 1 < order->count ? order->items[i + 1] : NULL);
    }
    assembler->code_size = code_offset(assembler);
}

static void place_label(Assembler *assembler, uint32_t label, unsigned alignment)
{
    while (code_offset(assembler) % alignment != 0) {
        put_bytes(assembler, 0, 1);
    }
    assembler->labels.items[label] = code_offset(assembler);
}

static void put_data(Assembler *assembler)
{
    for (unsigned size = VIR_STACK_ALIGNMENT; size >= 8; size /= 2) {
        for (size_t i = 0; i < assembler->literals.count; i++) {
            const VirInstr *constant = assembler->literals.items[i];
            unsigned element_size = ir_type_bits(constant->type) / 8;
            if (moved_size(constant) != size) {
                continue;
            }
            place_label(assembler, assembler->literal_labels[constant->id], size);
            for (unsigned k = 0; k < size / element_size; k++) {
                put_bytes(assembler, vir_element(constant, k % constant->lanes), element_size);
            }
        }
    }
    const VirData *data = &assembler->function->data;
    place_label(assembler, data_label(assembler), MAX(data->alignment, 16));
    assembler->data_offset = code_offset(assembler);
    if (data->size > 0) {
        text_append_bytes(&assembler->code, data->bytes, data->size);
    }
}

static bool patch_references(const Assembler *assembler)
{
    for (size_t i = 0; i < assembler->references.count; i++) {
        Reference reference = assembler->references.items[i];
        int64_t distance = (int64_t)assembler->labels.items[reference.label] - reference.offset;
        if (!assembler->machine->patch((uint8_t *)assembler->code.data + reference.offset,
                                       distance)) {
            return false;
        }
    }
    return true;
}

Assembler assemble(const VirFunction *function, const Machine *machine, const MachineFrame *frame)
{
    Arena *arena = function->arena;
    VirBlockList order = lay_out(function);
    for (int attempt = 0; attempt < 2; attempt++) {
        Assembler assembler = {machine, function, frame, attempt > 0, .code.arena = arena};
        assembler.literal_labels = ARENA_ARRAY(arena, uint32_t, function->id_count);
        for (size_t i = 0; i <= function->blocks.count; i++) {
            ARRAY_PUSH(arena, &assembler.labels, UNPLACED);
        }
        encode_blocks(&assembler, &order);
        put_data(&assembler);
        if (patch_references(&assembler)) {
            return assembler;
        }
    }
    arena_fail(arena, "its code is too large for the processor's jumps");
}
