// In a loop such as `for (i = get_global_id(0); i < n; i += get_global_size(0))` all lanes stay on
// until the last iteration. So a copy of the loop runs first, with no mask, and with an exit that
// scalar code tests from the tile's first and last lane.
#include "compiler/simd/speculation.h"
#include "compiler/simd/tile.h"

enum {
    SIZE_LIMIT = 2000, // of the copy: its instructions times the tile's parts
};

static bool is_ordering(const IrInstr *test)
{
    return test->op == IR_SLT || test->op == IR_SLE || test->op == IR_ULT || test->op == IR_ULE;
}

// Whether the test compares a value that counts up or down along a row with one that does not.
static bool compares_counter(const TileBuilder *tile, const IrInstr *test)
{
    // A test from another region comes without its operands.
    const ValuePlan *facts = &tile->plan->values[test->id];
    if (!is_ordering(test) || facts->residence != RESIDENCE_OWNED ||
        facts->region != tile->lanes->region) {
        return false;
    }
    LaneForm a = form_of(tile->lanes, test->operands[0]);
    LaneForm b = form_of(tile->lanes, test->operands[1]);
    LaneForm counter = a.kind == SHAPE_STRIDED ? a : b;
    return counter.kind == SHAPE_STRIDED && (a.kind == SHAPE_UNIFORM || b.kind == SHAPE_UNIFORM) &&
           can_test_ends(tile->lanes, test->operands[0]->type, counter);
}

// The only exit, if nothing with an effect comes before it. Otherwise NULL.
static const IrInstr *leading_exit(const IrInstr *loop)
{
    const IrInstr *exit = NULL;
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT && exit) {
            return NULL;
        }
        exit = instr->op == IR_EXIT ? instr : exit;
        if (!exit && !ir_has(instr, IR_PURE) && (instr->op != IR_LOAD || instr->is_volatile)) {
            return NULL;
        }
    }
    return exit;
}

// Masks cost little but in accesses.
static bool is_worth_copying(const TileBuilder *tile, const IrInstr *loop)
{
    size_t size = 0;
    bool has_access = false;
    const IrInstr *end = ir_walk_past(loop);
    for (const IrInstr *instr = loop; instr != end && size <= SIZE_LIMIT; instr = ir_walk(instr)) {
        size += part_count(tile, true);
        has_access |= ir_is_access(instr);
    }
    return has_access && size <= SIZE_LIMIT;
}

static void leave_unless_all_stay(TileBuilder *tile, const IrInstr *test, VirBlock *end)
{
    VirBuilder *builder = tile->builder;
    unsigned rows = form_of(tile->lanes, test).by_row ? tile->tile.rows : 1;
    for (unsigned row = 0; row < rows; row++) {
        VirInstr *operands[] = {first_lane(tile, test->operands[0], row),
                                first_lane(tile, test->operands[1], row)};
        VirInstr *first_leaves = build_pure(builder, test, operands);
        vir_jump_if(builder, first_leaves, end);
        vir_jump_unless(builder,
                        test_speculation(builder, tile->lanes, test, operands,
                                         vir_constant(builder, IR_BOOL, 1, false)),
                        end);
    }
}

void emit_full_loop(TileBuilder *tile, const IrInstr *loop, const PhiList *phis)
{
    if (tile->mask.parts || tile->full_loop || tile->lanes->speculation != SPECULATE_SAFELY) {
        return;
    }
    const IrInstr *exit = leading_exit(loop);
    if (!exit || !compares_counter(tile, exit->operands[0]) || !is_worth_copying(tile, loop)) {
        return;
    }
    VirBuilder *builder = tile->builder;
    VirBlock *head = vir_block(builder);
    VirBlock *end = vir_block(builder);
    vir_begin(builder, head);
    size_t scope = tile->scope.count;
    read_phis(tile, phis);
    tile->full_loop = loop;
    tile->loop_depth++;
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr == exit) {
            leave_unless_all_stay(tile, exit->operands[0], end);
        } else {
            emit_in_tile(tile, instr);
        }
    }
    assign_phis(tile, phis, 1, (Mask){0});
    tile->loop_depth--;
    tile->full_loop = NULL;
    vir_jump(builder, head, end);
    leave_scope(tile, scope);
}
