// Turns a function's graph of blocks into nested ifs and loops, after Ramsey's "Beyond Relooper".
//
// A block that only one jump leads to is written in the place of that jump. Any other gets a label,
// and follows its immediate dominator. Each natural loop becomes a `loop`, and the blocks that it
// leaves to follow that. The jumps that remain go forward, and most go where control would fall
// anyway; only those of a cycle with several entries go back. ir_structurize removes them all.
//
// A phi is a private variable, which each predecessor stores before it jumps.
#include "compiler/front/spirv/translator.h"

enum {
    DEEPEST_INLINE_BLOCK = 48, // beyond this, the arms of a branch follow it instead
    MOST_SPECULATED = 16,      // instructions between two tests that become one
    END_LABEL = 0,
    PROLOGUE_LABEL = 1,

    LOOP_UNROLL = 0x1,
    LOOP_DONT_UNROLL = 0x2,
    LOOP_PARTIAL_COUNT = 0x100,
    LOOP_EARLIER_PARAMETERS = 0xf8, // the flags whose numbers come before the partial count
};

static uint32_t start_label(const Block *block)
{
    return 2 * block->order;
}

// At the end of a header's loop.
static uint32_t again_label(const Block *header)
{
    return 2 * header->order + 1;
}

// Reading the graph

static bool is_terminator(SpirvOp op)
{
    return op == OpBranch || op == OpBranchConditional || op == OpSwitch || op == OpReturn ||
           op == OpReturnValue || op == OpUnreachable;
}

static BlockList read_blocks(Translator *translator, const Instruction *instruction)
{
    const Reader *reader = &translator->reader;
    const Instruction *end = reader->instructions.items + reader->instructions.count;
    BlockList blocks = {0};
    Block *open = NULL;
    for (; instruction < end && (open || instruction->op != OpFunctionEnd); instruction++) {
        translator->reader.at = instruction;
        if (open) {
            reject_unless(translator,
                          instruction->op != OpLabel && instruction->op != OpFunctionEnd,
                          "the block before it does not end in a branch or a return");
            open->terminator = instruction;
            open = is_terminator(instruction->op) ? NULL : open;
        } else if (!has_no_effect(translator, instruction)) {
            reject_unless(translator, instruction->op == OpLabel, "it is outside any block");
            open = ARENA_NEW(translator->scratch, Block);
            open->label = instruction;
            meaning_of(translator, instruction->result)->block = open;
            meaning_of(translator, instruction->result)->function = translator->builder->function;
            ARRAY_PUSH(translator->scratch, &blocks, open);
        }
    }
    reject_unless(translator, instruction < end, "the module ends within a function");
    return blocks;
}

static Block *block_operand(Translator *translator, uint32_t index)
{
    SpirvId id = literal_operand(translator, index);
    const Meaning *meaning = meaning_of(translator, id);
    if (reader_definition(&translator->reader, id)->op != OpLabel ||
        meaning->function != translator->builder->function) {
        reject_op(translator, "%%%u is not a block of this function", id);
    }
    return meaning->block;
}

static void add_successor(Translator *translator, Block *block, uint32_t index)
{
    ARRAY_PUSH(translator->scratch, &block->successors, block_operand(translator, index));
}

// The words that each case of a switch takes: its value, and its block.
static uint32_t case_length(Translator *translator)
{
    const Instruction *selector =
        reader_definition(&translator->reader, literal_operand(translator, 0));
    return type_size(type_of_id(translator, selector->type)->c) == sizeof(uint64_t) ? 3 : 2;
}

// A switch has its default last.
static void read_successors(Translator *translator, Block *block)
{
    translator->reader.at = block->terminator;
    if (block->terminator->op == OpBranch) {
        add_successor(translator, block, 0);
    } else if (block->terminator->op == OpBranchConditional) {
        add_successor(translator, block, 1);
        add_successor(translator, block, 2);
    } else if (block->terminator->op == OpSwitch) {
        uint32_t length = case_length(translator);
        for (uint32_t i = 2; i < operand_count(translator); i += length) {
            add_successor(translator, block, i + length - 1);
        }
        add_successor(translator, block, 1);
    }
}

static void read_phis(Translator *translator, const Block *block)
{
    for (const Instruction *phi = block->label; phi != block->terminator; phi++) {
        translator->reader.at = phi;
        for (uint32_t i = 0; phi->op == OpPhi && i < phi->operand_count; i += 2) {
            Block *predecessor = block_operand(translator, i + 1);
            ARRAY_PUSH(translator->scratch, &predecessor->phi_inputs,
                       ((PhiInput){phi, phi->operands[i]}));
        }
    }
}

// Placing the blocks

static bool is_back_edge(const Block *from, const Block *to)
{
    return block_dominates(to, from);
}

static size_t count_entries(const Block *block)
{
    size_t count = 0;
    for (size_t i = 0; i < block->predecessors.count; i++) {
        count += !is_back_edge(block->predecessors.items[i], block);
    }
    return count;
}

// The outermost loop that holds the block's dominator but not the block, or NULL.
static Block *loop_left_for(const Block *block)
{
    Block *left = NULL;
    for (Block *loop = block->dominator->loop; loop && !block_is_in_loop(block, loop);
         loop = loop->outer_loop) {
        left = loop;
    }
    return left;
}

// Whether nothing but the jump from its dominator leads to the block, in the same loop.
static bool may_be_inline(const Block *from, const Block *to)
{
    return to->dominator == from && !loop_left_for(to) && count_entries(to) == 1;
}

static bool has_two_arms(const Block *block)
{
    return block->terminator->op == OpBranchConditional &&
           may_be_inline(block, block->successors.items[0]) &&
           may_be_inline(block, block->successors.items[1]);
}

// Its dominator has been placed.
static void place_block(Arena *arena, Block *block)
{
    Block *dominator = block->dominator;
    Block *loop = loop_left_for(block);
    if (loop) {
        ARRAY_PUSH(arena, &loop->after_loop, block);
        block->depth = loop->depth;
        return;
    }
    bool is_arm = has_two_arms(dominator);
    block->depth = dominator->depth + block_is_header(dominator);
    block->is_inline = may_be_inline(dominator, block) && dominator->terminator->op != OpSwitch &&
                       (!is_arm || block->depth < DEEPEST_INLINE_BLOCK);
    block->depth += block->is_inline && is_arm;
    if (!block->is_inline) {
        ARRAY_PUSH(arena, &dominator->followers, block);
    }
}

static bool goes_inline(const Block *from, const Block *to)
{
    return to->is_inline && to->dominator == from;
}

// Writing the blocks

static Site phi_input(Translator *translator, const Instruction *phi)
{
    Meaning *meaning = meaning_of(translator, phi->result);
    if (!meaning->phi_input.base) {
        const SpirvType *type = sized_type(translator, type_of_id(translator, phi->type));
        meaning->phi_input = lower_temporary(translator->lowering, type->c);
    }
    return meaning->phi_input;
}

Value translate_op_phi(Translator *translator)
{
    return load_value(translator, phi_input(translator, translator->reader.at),
                      result_type(translator));
}

// A phi reads its variable only on arrival, so a store for a way that is not taken does no harm.
static void pass_phi_inputs(Translator *translator, const Block *block)
{
    for (size_t i = 0; i < block->phi_inputs.count; i++) {
        const PhiInput *input = &block->phi_inputs.items[i];
        IrLocation here = translator->builder->location;
        begin_instruction(translator, input->phi);
        translator->builder->location = here;
        Value value = value_of_id(translator, input->value);
        if (!types_match(value.type, result_type(translator))) {
            reject_op(translator, "%%%u has another type", input->value);
        }
        store_value(translator, phi_input(translator, input->phi), value);
    }
}

static uint32_t label_for(const Block *from, const Block *to)
{
    return is_back_edge(from, to) ? again_label(to) : start_label(to);
}

static void jump(IrBuilder *builder, const Block *from, const Block *to)
{
    ir_label(builder, IR_GOTO, label_for(from, to));
}

// The `if` that only jumps to this label, provided that little and nothing with an effect follows.
static IrInstr *earlier_jump(const IrBlock *block, uint32_t label)
{
    IrInstr *instr = block->last;
    for (int i = 0;
         instr && i < MOST_SPECULATED && ir_has(instr, IR_PURE) && !ir_has(instr, IR_COSTLY); i++) {
        instr = instr->previous;
    }
    if (!instr || instr->op != IR_IF || instr->blocks[IR_ELSE].first) {
        return NULL;
    }
    const IrInstr *inner = instr->blocks[IR_THEN].first;
    return inner && inner->op == IR_GOTO && inner->label == label ? instr : NULL;
}

// The two tests of `a || b` become one again. Their target then needs no flag.
static void jump_if(IrBuilder *builder, IrInstr *condition, const Block *from, const Block *to)
{
    IrInstr *earlier = earlier_jump(builder->block, label_for(from, to));
    if (earlier) {
        condition = ir_binary(builder, IR_OR, earlier->operands[0], condition);
        ir_remove(earlier);
    }
    IrBuilder arm = ir_builder_in(builder, ir_if(builder, condition), IR_THEN);
    jump(&arm, from, to);
}

// Returns the block that is to be written next, or NULL.
static Block *go_on_to(Translator *translator, const Block *from, Block *to)
{
    if (goes_inline(from, to)) {
        return to;
    }
    jump(translator->builder, from, to);
    return NULL;
}

// Of two ways, the one that goes further is put under the condition, and the other falls through.
static uint64_t distance(const Block *from, const Block *to)
{
    if (goes_inline(from, to)) {
        return 0;
    }
    if (from->loop && !block_is_in_loop(to, from->loop)) {
        return (uint64_t)UINT32_MAX + to->order;
    }
    return is_back_edge(from, to) ? UINT32_MAX : to->order;
}

static void write_sequence(Translator *translator, Block *first, bool is_in_own_loop);

static Block *write_branch(Translator *translator, const Block *block)
{
    IrBuilder *builder = translator->builder;
    Value test = value_operand(translator, 0);
    reject_unless(translator, test.type->op == OpTypeBool, "its condition is not a bool");
    IrInstr *condition = test.parts.parts[0];
    Block *const *ways = block->successors.items;
    if (goes_inline(block, ways[0]) && goes_inline(block, ways[1])) {
        IrInstr *branch = ir_if(builder, condition);
        for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
            IrBuilder outside = lower_enter(translator->lowering, branch, arm);
            write_sequence(translator, ways[arm], false);
            lower_leave(translator->lowering, outside);
        }
        return NULL;
    }
    bool jumps_if_false = distance(block, ways[1]) > distance(block, ways[0]);
    jump_if(builder, jumps_if_false ? ir_not(builder, condition) : condition, block,
            ways[jumps_if_false]);
    return go_on_to(translator, block, ways[!jumps_if_false]);
}

static void write_switch(Translator *translator, const Block *block)
{
    IrBuilder *builder = translator->builder;
    Value number = in_container(translator, value_operand(translator, 0), false);
    reject_unless(translator, number.type->op == OpTypeInt && number.parts.count == 1,
                  "its selector is not an integer of up to 64 bits");
    IrInstr *selector = number.parts.parts[0];
    uint32_t length = case_length(translator);
    size_t case_count = block->successors.count - 1;
    for (uint32_t i = 0; i < case_count; i++) {
        Block *target = block->successors.items[i];
        uint64_t value = reader_number(&translator->reader, block->terminator, 2 + i * length,
                                       ir_type_size(builder->function, selector->type));
        IrInstr *test = ir_binary_int(builder, IR_EQ, selector, (int64_t)value);
        target->case_test =
            target->case_test ? ir_binary(builder, IR_OR, target->case_test, test) : test;
    }
    for (size_t i = 0; i < case_count; i++) {
        Block *target = block->successors.items[i];
        if (target->case_test) {
            jump_if(builder, target->case_test, block, target);
        }
        target->case_test = NULL;
    }
    jump(builder, block, block->successors.items[case_count]);
}

// Returns the block that is to be written next, or NULL.
static Block *write_block(Translator *translator, Block *block)
{
    translator->block = block;
    for (const Instruction *instruction = block->label + 1; instruction != block->terminator;
         instruction++) {
        translate_instruction(translator, instruction);
    }
    begin_instruction(translator, block->terminator);
    pass_phi_inputs(translator, block);
    translator->reader.at = block->terminator;
    switch (block->terminator->op) {
    case OpBranch:
        return go_on_to(translator, block, block->successors.items[0]);
    case OpBranchConditional:
        return write_branch(translator, block);
    case OpSwitch:
        write_switch(translator, block);
        return NULL;
    case OpReturnValue:
        store_value(translator, translator->result,
                    operand_like(translator, 0, translator->result_type));
        break;
    default:
        break;
    }
    ir_label(translator->builder, IR_GOTO, END_LABEL);
    return NULL;
}

// As IrInstr.unroll_count. 0 if the block gives no hint.
static uint32_t unroll_hint(Translator *translator, const Block *block)
{
    const Instruction *hint = block->terminator - 1;
    while (hint->op == OpLine || hint->op == OpNoLine) {
        hint--;
    }
    if (hint->op != OpLoopMerge && hint->op != OpLoopControlINTEL) {
        return 0;
    }
    uint32_t index = hint->op == OpLoopMerge ? 2 : 0;
    uint32_t flags = reader_word(&translator->reader, hint, index);
    if (flags & LOOP_PARTIAL_COUNT) {
        index += 1 + (uint32_t)__builtin_popcount(flags & LOOP_EARLIER_PARAMETERS);
        return reader_word(&translator->reader, hint, index);
    }
    return flags & LOOP_DONT_UNROLL ? IR_NEVER_UNROLL : flags & LOOP_UNROLL ? UINT32_MAX : 0;
}

static void write_loop(Translator *translator, Block *header)
{
    IrInstr *loop = ir_loop(translator->builder);
    loop->unroll_count = unroll_hint(translator, header);
    for (size_t i = 0; !loop->unroll_count && i < header->predecessors.count; i++) {
        const Block *latch = header->predecessors.items[i];
        bool is_own_latch = is_back_edge(latch, header) && !block_is_header(latch);
        loop->unroll_count = is_own_latch ? unroll_hint(translator, latch) : 0;
    }
    IrBuilder outside = lower_enter(translator->lowering, loop, IR_BODY);
    write_sequence(translator, header, true);
    ir_label(translator->builder, IR_LABEL, again_label(header));
    lower_leave(translator->lowering, outside);
}

static void push_in_reverse(Arena *arena, BlockList *stack, const BlockList *blocks)
{
    for (size_t i = blocks->count; i-- > 0;) {
        ARRAY_PUSH(arena, stack, blocks->items[i]);
    }
}

// Writes a block and all that it dominates at the cursor. It recurses only where the IR nests.
static void write_sequence(Translator *translator, Block *first, bool is_in_own_loop)
{
    BlockList stack = {0};
    ARRAY_PUSH(translator->scratch, &stack, first);
    while (stack.count > 0) {
        Block *block = stack.items[--stack.count];
        bool is_open = block == first && is_in_own_loop;
        if (!is_open && !block->is_inline) {
            ir_label(translator->builder, IR_LABEL, start_label(block));
        }
        if (block_is_header(block) && !is_open) {
            write_loop(translator, block);
            push_in_reverse(translator->scratch, &stack, &block->after_loop);
            continue;
        }
        Block *next = write_block(translator, block);
        push_in_reverse(translator->scratch, &stack, &block->followers);
        if (next) {
            ARRAY_PUSH(translator->scratch, &stack, next);
        }
    }
}

void translate_body(Translator *translator, const Instruction *first_label)
{
    BlockList blocks = read_blocks(translator, first_label);
    for (size_t i = 0; i < blocks.count; i++) {
        read_successors(translator, blocks.items[i]);
        read_phis(translator, blocks.items[i]);
    }
    BlockList order = flow_graph_analyze(&translator->reader, blocks.items[0]);
    for (size_t i = 1; i < order.count; i++) {
        place_block(translator->scratch, order.items[i]);
    }
    translator->prologue_end = ir_label(translator->builder, IR_LABEL, PROLOGUE_LABEL);
    write_sequence(translator, blocks.items[0], false);
    ir_label(translator->builder, IR_LABEL, END_LABEL);
    translator->block = NULL;
}
