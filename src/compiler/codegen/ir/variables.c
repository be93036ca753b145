// Turns variables into SSA values, after Braun and others' "Simple and efficient construction of
// static single assignment form". A read looks back through the blocks for the last write, and puts
// a phi wherever ways meet. Most of those phis are trivial, and vir_tidy removes them.
#include "compiler/codegen/ir/builder.h"
#include "compiler/codegen/ir/flow.h"

typedef struct Renamer {
    VirBuilder *builder;
    Arena *scratch;
    Map at_start; // the value of a variable where a block starts, once something has asked
    Map at_end;   // and where it ends, if the block sets it
    VirInstrList open_phis;
    VirBlockList path;
} Renamer;

static uint64_t key_of(const VirVariable *variable, const VirBlock *block)
{
    return (uint64_t)variable->id << 32 | block->id;
}

static VirInstr *find(const Map *map, const VirVariable *variable, const VirBlock *block)
{
    uint64_t key = key_of(variable, block);
    return map_get(map, &key, sizeof key);
}

static void note(Renamer *renamer, Map *map, const VirVariable *variable, const VirBlock *block,
                 VirInstr *value)
{
    uint64_t key = key_of(variable, block);
    map_put(renamer->scratch, map, &key, sizeof key, value);
}

static VirInstr *open_phi(Renamer *renamer, VirVariable *variable, VirBlock *block)
{
    VirInstr model = {.op = VIR_PHI, .type = variable->type, .lanes = variable->lanes};
    model.effect = vir_effect(VIR_PHI);
    model.operand_count = (uint32_t)block->predecessors.count;
    model.fields.variable = variable;
    VirInstr *phi = vir_instr_create(renamer->builder->function, &model);
    vir_insert(block, block->first, phi);
    ARRAY_PUSH(renamer->scratch, &renamer->open_phis, phi);
    return phi;
}

static VirInstr *value_at_start(Renamer *renamer, VirVariable *variable, VirBlock *block)
{
    renamer->path.count = 0;
    VirInstr *value = find(&renamer->at_start, variable, block);
    while (!value) {
        ARRAY_PUSH(renamer->scratch, &renamer->path, block);
        if (block->predecessors.count == 0) {
            value = vir_constant(renamer->builder, variable->type, variable->lanes, 0);
        } else if (block->predecessors.count > 1) {
            value = open_phi(renamer, variable, block);
        } else {
            block = block->predecessors.items[0];
            value = find(&renamer->at_end, variable, block);
            value = value ? value : find(&renamer->at_start, variable, block);
        }
    }
    for (size_t i = 0; i < renamer->path.count; i++) {
        note(renamer, &renamer->at_start, variable, renamer->path.items[i], value);
    }
    return value;
}

static void close_phi(Renamer *renamer, VirInstr *phi)
{
    VirVariable *variable = phi->fields.variable;
    phi->fields = (VirFields){0};
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        VirBlock *predecessor = phi->block->predecessors.items[i];
        VirInstr *value = find(&renamer->at_end, variable, predecessor);
        phi->operands[i] = value ? value : value_at_start(renamer, variable, predecessor);
    }
}

// Blocks come in order, so all that lie before this one are known to their ends. Those after it are
// reached only through a loop's phis, which stay open until the end.
static void rename_in_block(Renamer *renamer, VirBlock *block)
{
    for (VirInstr *instr = block->first, *next; instr; instr = next) {
        next = instr->next;
        if (instr->op == VIR_SET) {
            note(renamer, &renamer->at_end, instr->fields.variable, block, instr->operands[0]);
            vir_remove(instr);
        } else if (instr->op == VIR_GET) {
            VirVariable *variable = instr->fields.variable;
            VirInstr *value = find(&renamer->at_end, variable, block);
            vir_replace(instr, value ? value : value_at_start(renamer, variable, block));
        }
    }
}

void vir_finish(VirBuilder *builder)
{
    VirFunction *function = builder->function;
    vir_build(builder, (VirInstr){.op = VIR_RETURN, .lanes = 1});
    vir_prune_blocks(function);
    Renamer renamer = {.builder = builder, .scratch = arena_create_scratch(builder->arena)};
    for (size_t i = 0; i < function->blocks.count; i++) {
        rename_in_block(&renamer, function->blocks.items[i]);
    }
    for (size_t i = 0; i < renamer.open_phis.count; i++) {
        close_phi(&renamer, renamer.open_phis.items[i]);
    }
    vir_resolve_all(function);
    arena_destroy(renamer.scratch);
}
